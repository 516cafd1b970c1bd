#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

#include "advisor/formats/text/text.hpp"

namespace sadvise {

/// Nothing unless all of `text` is one hexadecimal number, with or without "0x".
inline std::optional<std::uint64_t> parse_hex(std::string_view text) {
  if (text.starts_with("0x") || text.starts_with("0X")) text.remove_prefix(2);
  std::uint64_t value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value, 16);
  if (error != std::errc{} || stop != text.data() + text.size()) return std::nullopt;
  return value;
}

/// Takes a line of a tool's output apart from the left. Blanks between its pieces do not count.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(trimmed(text)) {}

  std::string_view rest() const { return rest_; }

  /// Empty at the end.
  std::string_view word() {
    return take(std::ranges::find_if(rest_, [](char each) { return each == ' ' || each == '\t'; }) -
                rest_.begin());
  }

  /// What stands between the two marks, if they come next.
  std::optional<std::string_view> between(char open, char close) {
    const std::size_t end = rest_.starts_with(open) ? rest_.find(close, 1) : std::string_view::npos;
    if (end == std::string_view::npos) return std::nullopt;
    return take(end + 1).substr(1, end - 1);
  }

 private:
  std::string_view take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_ = trimmed(rest_.substr(length));
    return taken;
  }

  std::string_view rest_;
};

}  // namespace sadvise
