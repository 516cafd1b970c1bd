#include "advisor/formats/topology/topology_yaml.hpp"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>

#include "advisor/formats/config/yaml_file.hpp"
#include "advisor/formats/topology/topology_builder.hpp"
#include "advisor/formats/topology/topology_file.hpp"

namespace sadvise {
namespace {

std::size_t line_of(const YAML::Mark& mark) { return std::max(mark.line, 0) + 1; }

/// The value under `key`, in any letter case, or a null node.
YAML::Node field(const YAML::Node& map, std::string_view key) {
  if (!map.IsMap()) return {};
  for (const auto& entry : map) {
    if (lower_case(entry.first.Scalar()) == key) return entry.second;
  }
  return {};
}

/// One hostlist, or a sequence of them.
std::string hostlist_in(const YAML::Node& value) {
  if (value.IsNull()) return {};
  if (!value.IsSequence()) return value.as<std::string>();
  std::string hostlist;
  for (const auto& item : value) hostlist += item.as<std::string>() + ',';
  return hostlist;
}

std::vector<SwitchDeclaration> declarations_in(const TextFile& file, const YAML::Node& parent,
                                               std::string_view list_key, std::string_view name_key) {
  const YAML::Node list = field(parent, list_key);
  if (!list.IsSequence() || list.size() == 0) {
    throw error_at(file, line_of(parent.Mark()), fmt::format("there is no list of {}", list_key));
  }
  std::vector<SwitchDeclaration> declarations;
  for (const auto& entry : list) {
    if (!field(entry, name_key).IsScalar()) {
      throw error_at(file, line_of(entry.Mark()),
                     fmt::format("the entry has no '{}:' with its name", name_key));
    }
    for (const auto& pair : entry) {
      const std::string key = lower_case(pair.first.Scalar());
      if (key == name_key || key == "nodes" || key == "children") continue;
      throw error_at(file, line_of(pair.first.Mark()), fmt::format("unexpected key '{}'", key));
    }
    declarations.push_back({fmt::format("{}:{}", file.name, line_of(entry.Mark())),
                            field(entry, name_key).Scalar(), hostlist_in(field(entry, "nodes")),
                            hostlist_in(field(entry, "children"))});
  }
  return declarations;
}

Topology read_document(const TextFile& file) {
  std::vector<YAML::Node> usable;
  const YAML::Node document = load_yaml(file);
  if (!document.IsSequence())
    throw error_at(file, 1, "expected a list of topologies, each starting '- topology:'");
  for (const auto& entry : document) {
    if (field(entry, "tree").IsMap() || field(entry, "block").IsMap()) usable.push_back(entry);
  }
  if (usable.empty()) throw error_at(file, 1, "no topology in it is a tree or blocks");
  const auto marked = std::ranges::find_if(
      usable, [](const YAML::Node& entry) { return field(entry, "cluster_default").as<bool>(false); });
  const YAML::Node& chosen = marked == usable.end() ? usable.front() : *marked;

  if (const YAML::Node tree = field(chosen, "tree"); tree.IsMap()) {
    return build_tree(declarations_in(file, tree, "switches", "switch"));
  }
  const YAML::Node block = field(chosen, "block");
  std::vector<std::uint64_t> sizes;
  for (const auto& size : field(block, "block_sizes")) sizes.push_back(size.as<std::uint64_t>());
  return build_blocks(declarations_in(file, block, "blocks", "block"), sizes);
}

}  // namespace

Topology read_topology_yaml(const TextFile& file) {
  try {
    return read_document(file);
  } catch (const YAML::BadConversion& error) {
    throw error_at(file, line_of(error.mark), "expected a name, a hostlist or a number here");
  } catch (const YAML::Exception& error) {
    throw error_at(file, line_of(error.mark), error.msg);
  }
}

TopologyFormat topology_yaml_format() {
  const auto recognises = [](const std::vector<Line>& lines) {
    const auto first =
        std::ranges::find_if(lines, [](const Line& line) { return !trimmed(line.text).starts_with('#'); });
    if (first == lines.end()) return false;
    const std::string_view text = trimmed(first->text);
    return text.find_first_of("-[%") == 0 || lower_case(text).starts_with("topology:");
  };
  return {recognises, read_topology_yaml};
}

}  // namespace sadvise
