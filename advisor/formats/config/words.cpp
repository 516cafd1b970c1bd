#include "advisor/formats/config/words.hpp"

#include <fmt/core.h>

#include "advisor/formats/text/text.hpp"

namespace sadvise {

AdviseOptions read_words(std::string_view words, AdviseOptions advise_options) {
  constexpr std::size_t max_tag_length = 64;
  bool says_off = false;
  for (const std::string& word : split_list(words)) {
    const std::size_t equals = word.find('=');
    const std::string key = lower_case(word.substr(0, equals == std::string::npos ? equals : equals + 1));
    const std::string value = word.substr(key.size());
    if (key == "off") {
      advise_options.off = says_off = true;
    } else if (key == "verbose") {
      advise_options.verbose = true;
    } else if (key == "mpi") {
      advise_options.mpi = true;
    } else if (const auto level = find_named<Level>(key)) {
      advise_options.level = *level;
      advise_options.off = says_off;
    } else if (key == "pattern=") {
      advise_options.pattern = parse_named<Pattern>(lower_case(value));
    } else if (key == "tag=") {
      if (value.empty() || value.size() > max_tag_length) {
        throw Error(fmt::format("a tag has 1 to {} characters", max_tag_length));
      }
      advise_options.tag = value;
    } else {
      throw Error(
          fmt::format("'{:.40}' is not one of off, verbose, exact, fast, mpi, tag=NAME, pattern=P", word));
    }
  }
  return advise_options;
}

std::string write_words(const AdviseOptions& advise_options) {
  std::string words(advise_options.off ? "off" : name_of(advise_options.level));
  if (advise_options.mpi) words += ",mpi";
  if (advise_options.pattern) words.append(",pattern=").append(name_of(*advise_options.pattern));
  if (!advise_options.tag.empty()) words += ",tag=" + advise_options.tag;
  return words;
}

}  // namespace sadvise
