#pragma once

#include <optional>
#include <string_view>
#include <unordered_map>

#include "models/core/estimate.hpp"

namespace sadvise {

/// Seconds, from sacct's [D-][HH:]MM:SS[.mmm].
std::optional<double> parse_sacct_duration(std::string_view text);

class SacctTimes {
 public:
  /// Seconds since 1970, or a local time with the year first: 2026-03-01T14:05:09, with a space for the T,
  /// slashes for the dashes, or no seconds. A day and a month that come first are refused: their order cannot
  /// be known.
  std::optional<UnixTime> parse(std::string_view text);

 private:
  /// Caches the start of each local hour. mktime checks the zone file on every call, which would take most of
  /// an import's time.
  std::unordered_map<int, UnixTime> hours_;
};

}  // namespace sadvise
