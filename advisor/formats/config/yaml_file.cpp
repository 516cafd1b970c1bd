#include "advisor/formats/config/yaml_file.hpp"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>

namespace sadvise {
namespace {

/// yaml-cpp fails on these characters with a misleading message, sometimes several lines later.
void refuse_tabs_and_no_break_spaces(const TextFile& file, const Line& line) {
  const std::string_view text = line.text.substr(0, line.text.find('#'));
  if (trimmed(text).empty()) return;
  if (text.find('\t') < text.find_first_not_of(" \t"))
    throw error_at(file, line.number, "the line is indented with a tab, and YAML takes only spaces");
  if (text.find("\u00A0") != std::string_view::npos)
    throw error_at(file, line.number, "the line has a no-break space, and YAML takes only plain ones");
}

/// YAML::Load would silently ignore a second document, and YAML::LoadAll loops for ever on some invalid
/// files.
void refuse_second_document(const TextFile& file, const std::vector<Line>& lines) {
  bool has_begun = false;
  bool has_ended = false;
  for (const Line& line : lines) {
    const std::string_view text = line.text.substr(0, line.text.find('#'));
    if (trimmed(text).empty() || text.starts_with('%')) continue;
    if ((text.starts_with("---") || text.starts_with("...")) && trimmed(text).size() == 3) {
      has_ended = has_begun;
    } else if (has_ended) {
      throw error_at(file, line.number, "a second YAML document begins here; remove the --- or ... above it");
    } else {
      has_begun = true;
    }
  }
}

/// yaml-cpp recurses for each level. Depending on its release, it then says "bad file" or overflows the
/// stack. A level is an open bracket, a dash or a question mark that starts an entry, or a deeper
/// indentation.
void refuse_deep_nesting(const TextFile& file, const std::vector<Line>& lines) {
  constexpr std::ptrdiff_t max_levels = 64;
  std::ptrdiff_t brackets = 0;
  std::vector<std::size_t> indentations;
  for (const Line& line : lines) {
    const std::string_view text = line.text.substr(0, line.text.find('#'));
    if (trimmed(text).empty()) continue;
    const std::size_t indentation = text.find_first_not_of(' ');
    while (!indentations.empty() && indentations.back() >= indentation) indentations.pop_back();
    indentations.push_back(indentation);
    const std::string_view start = text.substr(0, text.find_first_not_of(" -?:"));
    const std::ptrdiff_t outer =
        std::ssize(indentations) + std::ranges::count_if(start, [](char each) { return each != ' '; });
    for (const char each : text) {
      if (each == '[' || each == '{') ++brackets;
      if ((each == ']' || each == '}') && brackets > 0) --brackets;
      if (outer + brackets > max_levels)
        throw error_at(file, line.number,
                       fmt::format("the YAML is nested more than {} levels deep", max_levels));
    }
  }
}

}  // namespace

YAML::Node load_yaml(const TextFile& file) {
  // yaml-cpp takes some hundred bytes of memory for each byte of a list.
  constexpr std::size_t max_yaml_mib = 2;
  if (file.content.size() > max_yaml_mib << 20U)
    throw Error(
        fmt::format("cannot read {}: it is over the limit of {} MiB for YAML", file.name, max_yaml_mib));
  const std::vector<Line> lines = lines_of(file);
  refuse_deep_nesting(file, lines);
  refuse_second_document(file, lines);
  std::string text;
  for (const Line& line : lines) text.append(line.text).push_back('\n');
  try {
    return YAML::Load(text);
  } catch (const YAML::Exception& error) {
    const std::size_t number = std::max(error.mark.line, 0) + 1;
    for (const Line& line : lines) {
      if (line.number <= number) refuse_tabs_and_no_break_spaces(file, line);
    }
    throw error_at(file, number,
                   error.msg == YAML::ErrorMsg::BAD_FILE ? "the YAML is nested too deep" : error.msg);
  }
}

}  // namespace sadvise
