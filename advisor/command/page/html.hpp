#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "models/core/estimate.hpp"

namespace sadvise::command {

/// Markup. Text gets into it only through `html`, which escapes it.
struct Html {
  std::string markup;

  Html& operator+=(const Html& more) {
    markup += more.markup;
    return *this;
  }
};

/// Safe between tags and inside an attribute's double quotes.
std::string escaped(std::string_view text);

template <class Value>
auto as_markup(const Value& value) {
  if constexpr (std::is_same_v<Value, Html>) {
    return value.markup;
  } else if constexpr (std::is_arithmetic_v<Value>) {
    return value;
  } else {
    return escaped(value);
  }
}

/// As fmt::format, but each value that is neither Html nor a number is shown as text.
template <class... Values>
Html html(fmt::format_string<decltype(as_markup(std::declval<const Values&>()))...> pattern,
          const Values&... values) {
  return {fmt::format(pattern, as_markup(values)...)};
}

/// A heading that starts with '>' aligns its column to the right. In a narrow window, each row becomes a
/// block under its first cell.
Html html_table(const std::vector<std::string>& headings, const std::vector<std::vector<Html>>& rows);

/// "12,500"
std::string as_count(double count);
/// "1 node", "5,000 nodes"
std::string counted(std::size_t count, std::string_view noun);
/// "25%" for 0.25.
std::string as_whole_percent(double share);
/// "2026-03-01", in the local zone.
std::string as_date(std::optional<UnixTime> time);

}  // namespace sadvise::command
