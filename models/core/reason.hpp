#pragma once

#include <string>

namespace sadvise {

/// Why something was done, or left alone.
struct Reason {
  /// Stable and in snake_case, such as "own_node_list": reports count by it.
  std::string code;
  /// A clause for people, in lower case with no full stop: "the job names its own nodes".
  std::string text;

  bool operator==(const Reason&) const = default;
};

}  // namespace sadvise
