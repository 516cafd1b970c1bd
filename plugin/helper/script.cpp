#include "plugin/helper/script.hpp"

#include <algorithm>
#include <utility>

#include "advisor/formats/config/words.hpp"
#include "advisor/formats/text/shell_script.hpp"
#include "advisor/formats/text/text.hpp"
#include "plugin/helper/linked_mpi.hpp"

namespace sadvise::helper {
namespace {

namespace fs = std::filesystem;

std::string with_included_files(std::string text, const HelperInput& input) {
  constexpr std::size_t max_included_bytes = 64U << 10U;
  std::size_t searched = 0;
  for (int level = 0; level < 2; ++level) {
    for (const std::string& path :
         files_sourced_by(text.substr(std::exchange(searched, text.size())), input.variables())) {
      text.append("\n").append(read_file_start(path, max_included_bytes));
    }
  }
  return text;
}

/// What a script sets $SADVISE to.
std::vector<std::string> words_set_in(std::string script) {
  std::erase_if(script, [](char letter) { return letter == '"' || letter == '\''; });
  std::vector<std::string> values;
  for (const std::string& command : commands_of(script)) {
    for (const std::string_view setting : {"SADVISE=", "setenv SADVISE "}) {
      for (std::size_t start = 0; (start = command.find(setting, start)) != std::string::npos;) {
        start += setting.size();
        values.push_back(command.substr(start, command.find_first_of(" ;&|)", start) - start));
      }
    }
  }
  return values;
}

/// A word that is not known, or that the shell has yet to expand, may mean `off`.
bool may_say_off(const std::string& words) {
  try {
    return read_words(words).off;
  } catch (const Error&) {
    return true;
  }
}

}  // namespace

std::string script_text(const fs::path& program, const HelperInput& input) {
  return read_file_start(program, 2) == "#!" ? with_included_files(read_file_start(program), input) : "";
}

std::string submitted_text(const HelperInput& input) {
  // A command can have thousands of file names as arguments. The script comes early, and standard input last.
  constexpr std::size_t max_files = 100;
  const std::vector<std::string> words = input.all("argument");
  std::string commands;
  std::string scripts;
  for (std::size_t index = 0; index < words.size(); ++index) {
    const std::string& word = words[index];
    commands.append(word).push_back('\n');
    if (word.starts_with('-') || (index >= max_files && index + 1 < words.size())) continue;
    std::error_code ignored;
    scripts.append(script_text(fs::exists(word, ignored) ? fs::path(word) : find_program(word, input), input))
        .push_back('\n');
  }
  return with_included_files(commands, input) + '\n' + scripts;
}

std::vector<std::string> commands_of(std::string text) {
  std::ranges::replace(text, '\t', ' ');
  std::vector<std::string> commands;
  bool is_continued = false;
  for (const std::string& line : split_list(text, '\n')) {
    if (line.starts_with('#')) continue;
    (is_continued ? commands.back() : commands.emplace_back()).append(line).push_back(' ');
    is_continued = line.ends_with('\\');
  }
  return commands;
}

bool may_turn_advice_off(const std::string& script) {
  return std::ranges::any_of(words_set_in(script), may_say_off);
}

bool restricts_advice(const std::string& script) {
  return std::ranges::any_of(words_set_in(script), [](const std::string& words) {
    return may_say_off(words) || lower_case(words).find("exact") != std::string::npos;
  });
}

}  // namespace sadvise::helper
