#include "advisor/formats/text/shell_script.hpp"

#include <algorithm>

#include "advisor/formats/text/text.hpp"

namespace sadvise {

std::vector<std::string> shell_words(std::string_view script) {
  std::string text;
  for (const std::string& line : split_list(script, '\n')) {
    if (!line.starts_with('#')) text += line + ' ';
  }
  constexpr std::string_view separators = "\t\"'\\;&|()";
  std::ranges::replace_if(
      text, [&](char letter) { return separators.find(letter) != std::string_view::npos; }, ' ');
  return split_list(text, ' ');
}

std::vector<std::string> files_sourced_by(std::string_view script,
                                          const std::map<std::string, std::string>& variables) {
  const std::vector<std::string> words = shell_words(script);
  std::vector<std::string> paths;
  for (std::size_t index = 0; index + 1 < words.size(); ++index) {
    if (!is_one_of(words[index], {"source", "."})) continue;
    std::string& path = paths.emplace_back(words[index + 1]);
    const std::size_t slash = path.find('/');
    std::string name = path.starts_with("~/") ? "$HOME" : path.substr(0, slash);
    std::erase_if(name, [](char letter) { return letter == '{' || letter == '}'; });
    if (name.starts_with('$') && variables.contains(name.substr(1)))
      path.replace(0, slash, variables.at(name.substr(1)));
  }
  return paths;
}

}  // namespace sadvise
