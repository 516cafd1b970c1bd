#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "models/core/error.hpp"

namespace sadvise {

inline constexpr std::uint64_t max_ranks = 1U << 20U;
inline constexpr std::uint64_t max_tasks_per_node = 1024;
inline constexpr std::uint64_t max_message_bytes = std::uint64_t{1} << 40U;

inline void check_shape(std::uint64_t nodes, std::uint64_t ranks) {
  if (nodes == 0 || ranks < nodes)
    throw Error("cannot advise: it takes at least one node, and one task on each");
  if (ranks > max_ranks) throw Error("cannot advise on more than " + std::to_string(max_ranks) + " ranks");
}

inline void check_even_shape(std::uint64_t nodes, std::uint64_t tasks_per_node) {
  if (tasks_per_node > max_tasks_per_node)
    throw Error("cannot advise on more than " + std::to_string(max_tasks_per_node) + " tasks a node");
  check_shape(nodes, std::min(nodes, max_ranks + 1) * tasks_per_node);
}

inline void check_size(std::uint64_t bytes) {
  if (bytes > max_message_bytes) throw Error("cannot advise on a message of more than 1 TiB");
}

}  // namespace sadvise
