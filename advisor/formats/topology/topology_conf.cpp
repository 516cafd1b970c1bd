#include "advisor/formats/topology/topology_conf.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <span>

#include "advisor/formats/topology/topology_builder.hpp"
#include "advisor/formats/topology/topology_file.hpp"

namespace sadvise {
namespace {

constexpr int max_include_depth = 8;
constexpr std::size_t max_included_files = 1000;

/// One declaration, after continued lines are joined.
struct Statement {
  std::size_t line = 0;
  std::string text;
};

std::string without_comment(std::string_view text) {
  std::string kept;
  for (std::size_t at = 0; at < text.size() && text[at] != '#'; ++at) {
    if (text.substr(at).starts_with("\\#")) ++at;
    kept += text[at];
  }
  return kept.erase(kept.find_last_not_of(" \t") + 1);
}

/// Takes the next statement off `lines`. Its text may be blank.
Statement take_statement(const TextFile& file, std::span<const Line>& lines) {
  Statement statement{lines.front().number};
  for (bool continued = true; continued && !lines.empty(); lines = lines.subspan(1)) {
    std::string text = without_comment(lines.front().text);
    // People indent what continues a list, though a blank would end the value.
    if (statement.text.ends_with(',')) text = trimmed(text);
    continued = text.ends_with('\\');
    if (continued) text.pop_back();
    if (continued && trimmed(text).ends_with(',')) text.erase(text.rfind(',') + 1);
    statement.text += text;
    check_line_length(file, statement.line, statement.text.size());
  }
  return statement;
}

/// By key in lower case.
using Fields = std::map<std::string, std::string>;

Fields fields_of(std::string_view text) {
  Fields fields;
  while (!(text = trimmed(text)).empty()) {
    const std::size_t equals = text.find('=');
    const std::string key(trimmed(text.substr(0, equals)));
    if (equals == std::string_view::npos || key.find_first_of(" \t") != std::string::npos) {
      throw Error(fmt::format("expected Key=Value, but found '{}'",
                              text.substr(0, std::min<std::size_t>(equals, 40))));
    }
    text = trimmed(text.substr(equals + 1));
    const bool quoted = text.starts_with('"') || text.starts_with('\'');
    const std::size_t end = quoted ? text.find(text.front(), 1) : text.find_first_of(" \t");
    if (quoted && end == std::string_view::npos)
      throw Error(fmt::format("the quote after {}= is never closed", key));
    const std::string_view value = quoted ? text.substr(1, end - 1) : text.substr(0, end);
    text.remove_prefix(value.size() + (quoted ? 2 : 0));
    if (!quoted && value.find('=') != std::string_view::npos)
      throw Error(fmt::format("{}= has no value", key));
    if (!fields.emplace(lower_case(key), value).second) throw Error(fmt::format("{} is given twice", key));
  }
  return fields;
}

/// scontrol prints "(null)" for a list that is empty.
std::string take(Fields& fields, const std::string& key) {
  auto field = fields.extract(key);
  return field.empty() || field.mapped() == "(null)" ? std::string() : std::move(field.mapped());
}

class ConfReader {
 public:
  void read(const TextFile& file, int depth) {
    const std::vector<Line> lines = lines_of(file);
    for (std::span rest = lines; !rest.empty();) {
      const Statement statement = take_statement(file, rest);
      const std::string_view text = trimmed(statement.text);
      if (text.empty()) continue;
      const std::string place = fmt::format("{}:{}", file.name, statement.line);
      const std::string_view first_word = text.substr(0, text.find_first_of(" \t"));
      std::optional<TextFile> included;
      try {
        if (lower_case(first_word) != "include") {
          declare(fields_of(text), place);
        } else if (depth == max_include_depth || ++included_files_ > max_included_files) {
          throw Error("there are too many levels of Include; does a file include itself?");
        } else {
          included = read_text_file(std::filesystem::path(file.name).parent_path() /
                                    trimmed(text.substr(first_word.size())));
        }
      } catch (const Error& error) {
        throw error_at(file, statement.line, error.what());
      }
      if (included) read(*included, depth + 1);
    }
  }

  Topology finish(const TextFile& file) const {
    if (!blocks_.empty()) return build_blocks(blocks_, block_sizes_);
    if (switches_.empty()) throw error_at(file, 1, "there is no SwitchName or BlockName line");
    return build_tree(switches_);
  }

 private:
  void declare(Fields fields, const std::string& place) {
    if (fields.contains("aggregatedblock")) return;  // scontrol's own grouping of the blocks above it
    if (fields.contains("ringname")) throw Error("ring topologies are not supported");
    if (fields.contains("switchname")) declare_switch(fields, place);
    if (fields.contains("blockname")) {
      blocks_.push_back({place, take(fields, "blockname"), take(fields, "nodes")});
      for (const char* const unused : {"blockindex", "blocksize"}) fields.erase(unused);
    }
    for (const char* const key : {"blocksizes", "blocklevels"}) {
      for (const std::string& size : split_list(take(fields, key))) {
        block_sizes_.push_back(parse_count(size).value_or(0));
        if (block_sizes_.back() == 0)
          throw Error(fmt::format("block size '{}' is not a positive number", size));
      }
    }
    if (!fields.empty()) {
      throw Error(
          fmt::format("unexpected key '{:.40}'; a line has SwitchName with Nodes or Switches, or BlockName "
                      "with Nodes, or BlockSizes",
                      fields.begin()->first));
    }
    if (!switches_.empty() && !blocks_.empty()) throw Error("the file declares both switches and blocks");
  }

  void declare_switch(Fields& fields, const std::string& place) {
    SwitchDeclaration& declaration = switches_.emplace_back(SwitchDeclaration{
        place, take(fields, "switchname"), take(fields, "nodes"), take(fields, "switches")});
    // Only scontrol prints Level, and it lists all the nodes below an upper switch.
    const bool from_scontrol = fields.erase("level") > 0;
    if (from_scontrol && !declaration.switches.empty()) declaration.nodes.clear();
    fields.erase("linkspeed");  // has no unit, and Slurm does not use it either
  }

  std::vector<SwitchDeclaration> switches_;
  std::vector<SwitchDeclaration> blocks_;
  std::vector<std::uint64_t> block_sizes_;
  std::size_t included_files_ = 0;
};

}  // namespace

Topology read_topology_conf(const TextFile& file) {
  ConfReader reader;
  reader.read(file, 0);
  return reader.finish(file);
}

TopologyFormat topology_conf_format() {
  const auto recognises = [](const std::vector<Line>& lines) {
    return std::ranges::any_of(lines, [](const Line& line) { return !trimmed(line.text).starts_with('#'); });
  };
  return {recognises, read_topology_conf};
}

}  // namespace sadvise
