#include "advisor/formats/script_tuning.hpp"

#include <algorithm>

#include "advisor/formats/mpi_variables.hpp"

namespace sadvise {
namespace {

std::vector<std::string> words_of(std::string_view script) {
  std::string text;
  for (const std::string& line : split_list(script, '\n')) {
    if (!line.starts_with('#')) text += line + ' ';
  }
  constexpr std::string_view separators = "\t\"'\\;&|()";
  std::ranges::replace_if(
      text, [&](char letter) { return separators.find(letter) != std::string_view::npos; }, ' ');
  return split_list(text, ' ');
}

}  // namespace

std::optional<std::string> find_tuning_in_script(std::string_view script) {
  const std::vector<std::string> words = words_of(script);
  const auto at = [&](std::size_t index) { return index < words.size() ? words[index] : std::string(); };
  for (std::size_t index = 0; index < words.size(); ++index) {
    const std::string& word = words[index];
    if (is_one_of(word, {"--tune", "-tune", "--am"})) return word;
    if (is_one_of(word, {"--mca", "-mca", "--gmca", "-gmca"}) &&
        tunes_collectives("OMPI_MCA_" + at(index + 1), at(index + 2))) {
      return at(index + 1);
    }
    if (is_one_of(word, {"setenv", "-genv", "-env"}) && tunes_collectives(at(index + 1), at(index + 2)))
      return at(index + 1);
    // A quote may have parted a value from its name, and --export has several with commas between.
    for (const std::string& part : split_list(word.ends_with('=') ? word + at(index + 1) : word)) {
      const std::size_t equals = part.find('=');
      if (equals != std::string::npos && tunes_collectives(part.substr(0, equals), part.substr(equals + 1)))
        return part.substr(0, equals);
    }
  }
  return std::nullopt;
}

std::vector<std::string> files_sourced_by(std::string_view script,
                                          const std::map<std::string, std::string>& variables) {
  const std::vector<std::string> words = words_of(script);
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
