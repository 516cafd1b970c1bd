#include "advisor/formats/yaml_file.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>

namespace sadvise {
namespace {

/// yaml-cpp stumbles over these at that line or some lines later, and with a message about something else.
void refuse_odd_blanks(const TextFile& file, const Line& line) {
  const std::string_view text = line.text.substr(0, line.text.find('#'));
  if (trimmed(text).empty()) return;
  if (text.find('\t') < text.find_first_not_of(" \t"))
    throw error_at(file, line.number, "the line is indented with a tab, and YAML takes only spaces");
  if (text.find("\u00A0") != std::string_view::npos)
    throw error_at(file, line.number, "the line has a no-break space, and YAML takes only plain ones");
}

}  // namespace

YAML::Node load_yaml(const TextFile& file) {
  const std::vector<Line> lines = lines_of(file);
  std::string text;
  for (const Line& line : lines) text.append(line.text).push_back('\n');
  try {
    std::vector<YAML::Node> documents = YAML::LoadAll(text);
    const auto has_content = [](const YAML::Node& document) { return !document.IsNull(); };
    const auto first = std::ranges::find_if(documents, has_content);
    if (first == documents.end()) return {};
    if (const auto second = std::find_if(first + 1, documents.end(), has_content); second != documents.end())
      throw error_at(file, second->Mark().line + 1,
                     "a second YAML document begins here; remove the --- above it");
    return *first;
  } catch (const YAML::Exception& error) {
    const std::size_t number = std::max(error.mark.line, 0) + 1;
    for (const Line& line : lines) {
      if (line.number <= number) refuse_odd_blanks(file, line);
    }
    throw error_at(file, number, error.msg);
  }
}

}  // namespace sadvise
