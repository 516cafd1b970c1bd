#pragma once

#include <array>
#include <string_view>
#include <utility>

namespace sadvise {

/// The length in bytes of the character that `text` starts with, if that can command a terminal, break a line
/// or reverse the direction of the text around it. Otherwise 0. `text` is UTF-8, and not empty.
inline std::size_t control_bytes_at_start(std::string_view text) {
  // UTF-8 sorts as its code points do.
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 5> ranges{{
      {"\xC2\x80", "\xC2\x9F"},          // U+0080 to U+009F, the second set of controls
      {"\xD8\x9C", "\xD8\x9C"},          // U+061C, a mark of direction
      {"\xE2\x80\x8E", "\xE2\x80\x8F"},  // U+200E and U+200F, likewise
      {"\xE2\x80\xA8", "\xE2\x80\xAE"},  // U+2028 to U+202E: line breaks, embeddings and overrides
      {"\xE2\x81\xA6", "\xE2\x81\xA9"},  // U+2066 to U+2069: isolates
  }};
  if (const auto byte = static_cast<unsigned char>(text.front()); byte < 0x80)
    return byte < 0x20 || byte == 0x7F ? 1 : 0;
  for (const auto& [first, last] : ranges) {
    const std::string_view start = text.substr(0, first.size());
    if (first <= start && start <= last) return start.size();
  }
  return 0;
}

}  // namespace sadvise
