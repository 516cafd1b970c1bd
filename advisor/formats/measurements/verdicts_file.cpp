#include "advisor/formats/measurements/verdicts_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "advisor/formats/text/text.hpp"

namespace sadvise {

std::string write_verdicts(const Verdicts& verdicts) {
  std::string text = fmt::format("written {}\n", verdicts.written_at);
  for (const auto& [node, verdict, slowdown, rates] : verdicts.entries) {
    text += fmt::format("{} {}", node, name_of(verdict));
    if (slowdown) text += fmt::format(" {:.2f}", *slowdown);
    if (rates.own_mb_s > 0) text += fmt::format(" rates {:.0f} {:.0f}", rates.own_mb_s, rates.peers_mb_s);
    text += '\n';
  }
  return text;
}

Verdicts read_verdicts(const TextFile& file) {
  Verdicts verdicts;
  for (const auto& [number, text] : lines_of(file)) {
    const std::vector<std::string> words = split_list(text, ' ');
    if (words.empty()) continue;
    const std::string second = words.size() > 1 ? words[1] : "";
    if (const auto verdict = find_named<Verdict>(second)) {
      verdicts.entries.push_back(
          {words[0], *verdict, words.size() > 2 ? parse_number(words[2]) : std::nullopt});
      if (const auto rates = std::find(words.begin() + 2, words.end(), "rates"); words.end() - rates > 2)
        verdicts.entries.back().rates = {parse_number(rates[1]).value_or(0),
                                         parse_number(rates[2]).value_or(0)};
    } else if (const auto time = parse_count(second); time && *time <= INT64_MAX && words[0] == "written") {
      verdicts.written_at = static_cast<UnixTime>(*time);
    } else {
      throw error_at(file, number, "expected a node and its verdict");
    }
  }
  if (verdicts.written_at == 0) throw error_at(file, 1, "expected the time of writing");
  return verdicts;
}

}  // namespace sadvise
