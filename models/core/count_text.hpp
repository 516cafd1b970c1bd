#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace sadvise {

/// "1 node" or "2 nodes", for a noun whose plural adds an s.
inline std::string count_text(std::size_t count, std::string_view noun) {
  return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

}  // namespace sadvise
