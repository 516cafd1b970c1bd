#pragma once

#include <optional>
#include <string>

#include "advisor/command/command.hpp"
#include "models/core/estimate.hpp"
#include "models/statistics/interval.hpp"

// Times, shares and intervals, as options take them and as reports print them.

namespace sadvise::command {

/// As sacct's -S and -E.
Option::Parse into_time(std::optional<UnixTime>& target);

/// "12.5%" or "12.5" gives 0.125. Anything but a number above 0 and at most `max_percent` is an Error.
double parse_percent(const std::string& text, double max_percent);

/// "12.5%" for 0.125.
std::string as_percent(std::optional<double> share);
/// "1.25x (1.20 to 1.31)"
std::string as_factors(const std::optional<Interval>& factor);
/// "0.40 (0.31 to 0.49)"
std::string as_numbers(const std::optional<Interval>& number);

}  // namespace sadvise::command
