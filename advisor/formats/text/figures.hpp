#pragma once

#include <optional>
#include <string>

#include "models/statistics/interval.hpp"

// Shares and intervals, as reports print them.

namespace sadvise {

/// "12.5%" for 0.125.
std::string as_percent(std::optional<double> share);
/// "1.25x (1.20 to 1.31)"
std::string as_factor_interval(const std::optional<Interval>& factor);
/// "0.40 (0.31 to 0.49)"
std::string as_number_interval(const std::optional<Interval>& number);

}  // namespace sadvise
