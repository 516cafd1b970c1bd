#include "advisor/mpi/tuning.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "advisor/formats/text/shell_script.hpp"
#include "advisor/formats/text/text.hpp"
#include "advisor/mpi/libraries.hpp"

namespace sadvise {

bool tunes_collectives(std::string_view variable, std::string_view value) {
  return std::ranges::any_of(
      mpi_libraries(), [&](const auto& library) { return library->is_tuning_variable(variable, value); });
}

std::optional<std::string> find_collective_tuning(const TextFile& settings) {
  for (const Line& line : lines_of(settings)) {
    // A line is "NAME = VALUE" or, in a file for `mpirun --tune`, options such as "--mca NAME VALUE".
    std::string text(line.text.substr(0, line.text.find('#')));
    std::ranges::replace_if(
        text,
        [](char letter) {
          return contains("=\t\"'", {&letter, 1});
        },
        ' ');
    const std::vector<std::string> words = split_list(text, ' ');
    for (std::size_t index = 0; index + 1 < words.size(); ++index) {
      if (index > 0 && !words[index - 1].starts_with('-')) continue;
      const std::string& name = words[index];
      const std::string value =
          index > 0 ? words[index + 1] : fmt::format("{}", fmt::join(words.begin() + 1, words.end(), ""));
      for (const auto& library : mpi_libraries()) {
        if (library->is_tuning_setting(name, value)) return name;
      }
    }
  }
  return std::nullopt;
}

std::optional<std::string> find_tuning_in_script(std::string_view script) {
  const std::vector<std::string> words = shell_words(script);
  const auto at = [&](std::size_t index) { return index < words.size() ? words[index] : std::string(); };
  for (std::size_t index = 0; index < words.size(); ++index) {
    const std::string& word = words[index];
    for (const auto& library : mpi_libraries()) {
      if (auto setting = library->tuning_option(std::span(words).subspan(index))) return setting;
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

std::vector<TextFile> read_settings_files(const MpiInstallation& installation) {
  std::set<std::string_view> families;
  std::vector<TextFile> files;
  for (const auto& library : mpi_libraries()) {
    if (!families.insert(library->family()).second) continue;
    for (const std::filesystem::path& path : library->settings_files(installation))
      files.push_back({path, read_file_start(path)});
  }
  return files;
}

}  // namespace sadvise
