#pragma once

#include <optional>
#include <string_view>

#include "advisor/formats/text/text.hpp"

namespace sadvise {

/// Starts each line in which sadvise-probe's tasks `emulate`, `exchange` and `time` answer. A time in seconds
/// follows.
inline constexpr std::string_view load_answer_mark = "sadvise-seconds ";

inline std::optional<double> read_load_answer(std::string_view line) {
  return line.starts_with(load_answer_mark) ? parse_number(line.substr(load_answer_mark.size()))
                                            : std::nullopt;
}

}  // namespace sadvise
