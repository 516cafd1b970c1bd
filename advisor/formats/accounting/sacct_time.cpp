#include "advisor/formats/accounting/sacct_time.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <ctime>

#include "advisor/formats/text/text.hpp"

namespace sadvise {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// Takes a number off the front of `text`, with the one of `Separators` that follows it unless the text ends.
/// Returns -1 if there is none: a row has some twenty, and an optional would cost as much as the reading.
template <char... Separators>
std::int64_t take_count(std::string_view& text) {
  constexpr std::size_t max_digits = 18;
  std::int64_t count = 0;
  std::size_t end = 0;
  for (; end < std::min(text.size(), max_digits) && is_digit(text[end]); ++end)
    count = 10 * count + (text[end] - '0');
  if (end == 0 || (end < text.size() && ((text[end] != Separators) && ...))) return -1;
  text.remove_prefix(std::min(end + 1, text.size()));
  return count;
}

/// The date and the time of day, and the zone that may follow them.
std::pair<std::string_view, std::string_view> split_off_zone(std::string_view text) {
  std::size_t end = std::min(text.find(':'), text.size());
  while (end < text.size() &&
         (is_digit(text[end]) || text[end] == ':' || text[end] == '.' || text[end] == ','))
    ++end;
  return {text.substr(0, end), trimmed(text.substr(end))};
}

std::tm local_time_at(UnixTime moment) {
  std::tm parts{};
  localtime_r(&moment, &parts);
  return parts;
}

/// A date and a time of day, counted as if they were UTC.
std::optional<UnixTime> parse_clock(std::string_view text) {
  const auto year = take_count<'-', '/'>(text);
  const auto month = take_count<'-', '/'>(text);
  const auto day = take_count<'T', ' '>(text);
  const auto hour = take_count<':'>(text);
  const auto minute = take_count<':'>(text);
  const auto second = text.empty() ? 0 : take_count<'.', ','>(text);
  if (std::min({month, day, hour, minute, second}) < 0 || year < 1970 || year > 9999 || month > 12 ||
      day > 31 || hour > 23 || minute > 59 || second > 60)
    return std::nullopt;
  const auto date =
      std::chrono::year(static_cast<int>(year)) / static_cast<int>(month) / static_cast<int>(day);
  if (!date.ok() || (!text.empty() && !parse_count(text))) return std::nullopt;
  const UnixTime days = std::chrono::sys_days(date).time_since_epoch().count();
  return ((days * 24 + hour) * 60 + minute) * 60 + second;
}

/// Seconds east of UTC. A name may follow the figure, as in "+0100 CET".
std::optional<UnixTime> parse_zone_offset(std::string_view zone) {
  if (is_one_of(zone, {"Z", "z", "UTC", "GMT"})) return 0;
  if (!zone.starts_with('+') && !zone.starts_with('-')) return std::nullopt;
  const std::size_t end = std::min(zone.find(' '), zone.size());
  if (!std::ranges::all_of(trimmed(zone.substr(end)), [](char each) { return each >= 'A' && each <= 'Z'; }))
    return std::nullopt;
  std::string digits(zone.substr(1, end - 1));
  if (digits.size() == 5 && digits[2] == ':') digits.erase(2, 1);
  if (digits.size() == 2) digits += "00";
  const auto figure = parse_count(digits);
  if (digits.size() != 4 || !figure || *figure > 1400 || *figure % 100 >= 60) return std::nullopt;
  return (zone.front() == '-' ? -60 : 60) * static_cast<UnixTime>(*figure / 100 * 60 + *figure % 100);
}

}  // namespace

std::optional<double> parse_sacct_duration(std::string_view text) {
  const auto colons = std::ranges::count(text, ':');
  const bool has_days = text.find('-') != std::string_view::npos;
  if (colons < 1 || colons > 2 || (has_days && colons != 2)) return std::nullopt;
  const auto days = has_days ? take_count<'-'>(text) : 0;
  const auto hours = colons == 2 ? take_count<':'>(text) : 0;
  const auto minutes = take_count<':'>(text);
  const auto seconds = parse_number(text);
  if (days < 0 || hours < 0 || minutes < 0 || !seconds || *seconds < 0 || *seconds >= 60) return std::nullopt;
  if (colons == 2 && minutes >= 60) return std::nullopt;
  return ((days * 24.0 + hours) * 60 + minutes) * 60 + *seconds;
}

std::optional<std::string_view> zone_name_in(std::string_view time) {
  const auto [clock, zone] = split_off_zone(time);
  const auto is_letter = [](unsigned char each) { return std::isalpha(each) != 0; };
  if (zone.empty() || !is_letter(zone.front()) || is_one_of(lower_case(zone), {"am", "pm"}) ||
      !parse_clock(clock))
    return std::nullopt;
  return zone;
}

SacctTimes::SacctTimes() { tzset(); }

std::optional<Moments> SacctTimes::parse(std::string_view text) {
  constexpr std::uint64_t year_10000 = 253'402'300'800;
  // A spreadsheet may have added a decimal to the seconds.
  if (const auto seconds = parse_count(text.substr(0, text.size() - (text.ends_with(".0") ? 2 : 0)))) {
    if (*seconds >= year_10000) return std::nullopt;
    return Moments{static_cast<UnixTime>(*seconds), static_cast<UnixTime>(*seconds)};
  }
  const auto [clock_text, zone] = split_off_zone(text);
  const auto clock = parse_clock(clock_text);
  if (!clock) return std::nullopt;
  if (zone.empty()) return local_moments(*clock);
  if (const auto offset = parse_zone_offset(zone)) return Moments{*clock - *offset, *clock - *offset};
  const Moments local = local_moments(*clock);
  for (const UnixTime moment : {local.first, local.second}) {
    if (zone == local_time_at(moment).tm_zone) return Moments{moment, moment};
  }
  return std::nullopt;
}

Moments SacctTimes::local_moments(UnixTime clock) {
  constexpr UnixTime day_seconds = 86400;
  const UnixTime rest = clock % 1800;
  const auto [entry, is_new] = half_hours_.try_emplace(clock - rest);
  Moments& start = entry->second;
  if (is_new) {
    const auto by_offset_at = [&](UnixTime moment) { return clock - rest - local_time_at(moment).tm_gmtoff; };
    start = {by_offset_at(clock - day_seconds), by_offset_at(clock + day_seconds)};
    // A time that the clocks skipped fits neither offset, and keeps the earlier one.
    if (by_offset_at(start.second) != start.second) start.second = start.first;
    if (by_offset_at(start.first) != start.first) start.first = start.second;
  }
  return {start.first + rest, start.second + rest};
}

}  // namespace sadvise
