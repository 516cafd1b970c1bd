#include "advisor/formats/config/time_option.hpp"

#include <fmt/core.h>

#include <chrono>
#include <ctime>

#include "advisor/formats/accounting/sacct_time.hpp"
#include "advisor/formats/text/text.hpp"

namespace sadvise {
namespace {

/// Such as "-7days".
std::optional<UnixTime> parse_offset(std::string_view text) {
  if (text.empty()) return 0;
  const std::size_t unit_at = std::min(text.find_first_not_of("0123456789", 1), text.size());
  const auto count = parse_count(text.substr(1, unit_at - 1));
  if (!count || *count > 1'000'000'000 || (text[0] != '-' && text[0] != '+')) return std::nullopt;
  const std::pair<std::string_view, UnixTime> units[] = {
      {"seconds", 1}, {"minutes", 60}, {"hours", 3600}, {"days", 86400}, {"weeks", 604800}};
  for (const auto& [name, seconds] : units) {
    if (name.starts_with(text.substr(unit_at)))
      return (text[0] == '-' ? -seconds : seconds) * static_cast<UnixTime>(*count);
  }
  return std::nullopt;
}

}  // namespace

UnixTime parse_time_option(const std::string& text, UnixTime now) {
  const std::string word = lower_case(text);
  if (const auto offset = word.starts_with("now") ? parse_offset(word.substr(3)) : std::nullopt)
    return now + *offset;

  std::tm today{};
  localtime_r(&now, &today);
  today.tm_hour = today.tm_min = today.tm_sec = 0;
  today.tm_isdst = -1;
  for (const char* format : {"today", "midnight", "%Y-%m-%dt%H:%M:%S", "%Y-%m-%dt%H:%M", "%Y-%m-%d %H:%M:%S",
                             "%Y-%m-%d %H:%M", "%Y-%m-%d", "%m/%d/%y", "%m/%d", "%H:%M:%S", "%H:%M"}) {
    std::tm parts = today;
    const char* const end = strptime(word.c_str(), format, &parts);
    if (end == nullptr || *end != '\0') continue;
    if (std::string_view(format) == "%m/%d" && parts.tm_mon > today.tm_mon) --parts.tm_year;
    const auto month = std::chrono::year(parts.tm_year + 1900) / (parts.tm_mon + 1);
    if (!(month / parts.tm_mday).ok())
      throw Error(fmt::format("'{}' is not a date: that month has no day {}", text, parts.tm_mday));
    return std::mktime(&parts);
  }
  if (const auto with_zone = contains(text, ":") ? SacctTimes().parse(text) : std::nullopt)
    return with_zone->first;
  throw Error(
      fmt::format("'{}' is not a time such as 2026-03-01, 2026-03-01T14:30, today or now-7days", text));
}

}  // namespace sadvise
