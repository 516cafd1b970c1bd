#pragma once

#include <optional>
#include <string_view>
#include <unordered_map>

#include "models/core/estimate.hpp"

namespace sadvise {

/// Seconds, from sacct's [D-][HH:]MM:SS[.mmm].
std::optional<double> parse_sacct_duration(std::string_view text);

/// The moments that a written time may mean. They differ only for a local time in the hour that occurs twice
/// when clocks go back.
struct Moments {
  UnixTime first = 0;
  UnixTime second = 0;

  bool is_ambiguous() const { return first != second; }
};

class SacctTimes {
 public:
  /// Takes the local zone as it is now.
  SacctTimes();

  /// Seconds since 1970, or a time with the year first: 2026-03-01T14:05:09, with a space for the T, slashes
  /// for the dashes, no seconds, or a fraction of one. It is local unless a zone follows: Z, UTC, GMT, +01,
  /// +0100, +01:00, or the local zone's abbreviation. Other abbreviations, and a day and a month that come
  /// first, are refused: their meaning cannot be known.
  std::optional<Moments> parse(std::string_view text);

 private:
  /// `clock` is a local time, counted as if it were UTC.
  Moments local_moments(UnixTime clock);

  /// By half an hour of local time, its start. Asking the C library for each time would take much of an
  /// import's time.
  std::unordered_map<UnixTime, Moments> half_hours_;
};

/// The CET of "2026-03-01T14:05:09 CET". Such a name can be read only if it is the local zone's, since
/// several zones share one.
std::optional<std::string_view> zone_name_in(std::string_view time);

}  // namespace sadvise
