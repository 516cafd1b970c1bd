#include "advisor/formats/text/figures.hpp"

#include <fmt/core.h>

#include <ctime>

#include "advisor/formats/text/table.hpp"

namespace sadvise {
namespace {

std::string with_bounds(const std::optional<Interval>& figure, const char* unit) {
  if (!figure) return no_value;
  return fmt::format("{}{} ({} to {})", as_number(figure->value), unit, as_number(figure->low),
                     as_number(figure->high));
}

}  // namespace

std::string as_percent(std::optional<double> share) {
  return share ? fmt::format("{:.1f}%", 100 * *share) : no_value;
}

std::string as_factor_interval(const std::optional<Interval>& factor) { return with_bounds(factor, "x"); }

std::string as_number_interval(const std::optional<Interval>& number) { return with_bounds(number, ""); }

}  // namespace sadvise
