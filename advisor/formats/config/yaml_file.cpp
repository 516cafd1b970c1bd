#include "advisor/formats/config/yaml_file.hpp"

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

}  // namespace

YAML::Node load_yaml(const TextFile& file) {
  const std::vector<Line> lines = lines_of(file);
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
    throw error_at(file, number, error.msg);
  }
}

}  // namespace sadvise
