#include "advisor/command/figures.hpp"

#include <fmt/core.h>

#include <ctime>

#include "advisor/command/table.hpp"
#include "advisor/formats/time_option.hpp"

namespace sadvise::command {
namespace {

std::string with_bounds(const std::optional<Interval>& figure, const char* unit) {
  if (!figure) return unknown;
  return fmt::format("{}{} ({} to {})", as_number(figure->value), unit, as_number(figure->low),
                     as_number(figure->high));
}

}  // namespace

Option::Parse into_time(std::optional<UnixTime>& target) {
  return [&target](const std::string& text) { target = parse_time_option(text, std::time(nullptr)); };
}

double parse_percent(const std::string& text, double max_percent) {
  const double percent =
      parse_number(text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0))).value_or(0);
  if (percent > 0 && percent <= max_percent) return percent / 100;
  throw Error(fmt::format("'{}' is not a percentage above 0 and at most {:.0f}", text, max_percent));
}

std::string as_percent(std::optional<double> share) {
  return share ? fmt::format("{:.1f}%", 100 * *share) : unknown;
}

std::string as_factors(const std::optional<Interval>& factor) { return with_bounds(factor, "x"); }

std::string as_numbers(const std::optional<Interval>& number) { return with_bounds(number, ""); }

}  // namespace sadvise::command
