#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace sadvise {

/// A count with its noun: "1 run", "2 runs". Give `plural` where it is not the singular with an "s".
inline std::string quantity(std::uint64_t count, std::string_view singular, std::string_view plural = {}) {
  std::string text = std::to_string(count) + ' ';
  if (count == 1) return text.append(singular);
  return plural.empty() ? text.append(singular).append("s") : text.append(plural);
}

}  // namespace sadvise
