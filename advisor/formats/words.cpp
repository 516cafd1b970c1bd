#include "advisor/formats/words.hpp"

#include <fmt/core.h>

#include "advisor/formats/text.hpp"

namespace sadvise {

Wishes read_words(std::string_view words, Wishes wishes) {
  constexpr std::size_t max_tag_length = 64;
  bool says_off = false;
  for (const std::string& word : split_list(words)) {
    const std::size_t equals = word.find('=');
    const std::string key = lower_case(word.substr(0, equals == std::string::npos ? equals : equals + 1));
    const std::string value = word.substr(key.size());
    if (key == "off") {
      wishes.off = says_off = true;
    } else if (key == "verbose") {
      wishes.verbose = true;
    } else if (key == "mpi") {
      wishes.mpi = true;
    } else if (const auto level = find_named<Level>(key)) {
      wishes.level = *level;
      wishes.off = says_off;
    } else if (key == "pattern=") {
      wishes.pattern = parse_named<Pattern>(lower_case(value));
    } else if (key == "tag=") {
      if (value.empty() || value.size() > max_tag_length) {
        throw Error(fmt::format("a tag has 1 to {} characters", max_tag_length));
      }
      wishes.tag = value;
    } else {
      throw Error(
          fmt::format("'{:.40}' is not one of off, verbose, exact, fast, mpi, tag=NAME, pattern=P", word));
    }
  }
  return wishes;
}

std::string write_words(const Wishes& wishes) {
  std::string words(wishes.off ? "off" : name_of(wishes.level));
  if (wishes.mpi) words += ",mpi";
  if (wishes.pattern) words.append(",pattern=").append(name_of(*wishes.pattern));
  if (!wishes.tag.empty()) words += ",tag=" + wishes.tag;
  return words;
}

}  // namespace sadvise
