#include "advisor/formats/accounting/sacct_time.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <ctime>

#include "advisor/formats/text/text.hpp"

namespace sadvise {
namespace {

/// Takes a number up to the first of `separators`, or to the end, off the front of `text`.
std::optional<std::uint64_t> take_count(std::string_view& text, std::string_view separators) {
  const std::size_t end = std::min(text.find_first_of(separators), text.size());
  const auto count = parse_count(text.substr(0, end));
  text.remove_prefix(std::min(end + 1, text.size()));
  return count;
}

/// When summer time ends, one local hour occurs twice. It is always read as the first, so that overlapping
/// dumps agree.
UnixTime local_hour(int year, int month, int day, int hour) {
  std::tm time{.tm_hour = hour, .tm_mday = day, .tm_mon = month - 1, .tm_year = year - 1900, .tm_isdst = -1};
  std::tm summer = time;
  summer.tm_isdst = 1;
  const UnixTime in_summer = std::mktime(&summer);
  return summer.tm_isdst > 0 && summer.tm_hour == hour ? in_summer : std::mktime(&time);
}

}  // namespace

std::optional<double> parse_sacct_duration(std::string_view text) {
  const auto colons = std::ranges::count(text, ':');
  const bool has_days = text.find('-') != std::string_view::npos;
  if (colons < 1 || colons > 2 || (has_days && colons != 2)) return std::nullopt;
  const auto days = has_days ? take_count(text, "-") : 0;
  const auto hours = colons == 2 ? take_count(text, ":") : 0;
  const auto minutes = take_count(text, ":");
  const auto seconds = parse_number(text);
  if (!days || !hours || !minutes || !seconds || *seconds < 0 || *seconds >= 60) return std::nullopt;
  if (colons == 2 && *minutes >= 60) return std::nullopt;
  return ((*days * 24.0 + *hours) * 60 + *minutes) * 60 + *seconds;
}

std::optional<UnixTime> SacctTimes::parse(std::string_view text) {
  constexpr std::uint64_t year_10000 = 253'402'300'800;
  if (const auto seconds = parse_count(text)) {
    return *seconds < year_10000 ? std::optional<UnixTime>(*seconds) : std::nullopt;
  }
  constexpr std::array<std::string_view, 6> separators{"-/", "-/", "T ", ":", ":", ""};
  constexpr std::array<std::uint64_t, 6> limits{9999, 12, 31, 23, 59, 60};
  std::array<int, 6> parts{};
  for (std::size_t index = 0; index < parts.size() && (index < 5 || !text.empty()); ++index) {
    const auto part = take_count(text, separators[index]);
    if (!part || *part > limits[index]) return std::nullopt;
    parts[index] = *part;
  }
  const auto [year, month, day, hour, minute, second] = parts;
  if (year < 1970 || !(std::chrono::year(year) / month / day).ok()) return std::nullopt;

  const auto [entry, is_new] = hours_.try_emplace(((year * 13 + month) * 32 + day) * 24 + hour);
  if (is_new) entry->second = local_hour(year, month, day, hour);
  return entry->second + minute * 60 + second;
}

}  // namespace sadvise
