#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "advisor/protocol/codec.hpp"

namespace sadvise::protocol {

/// What `model broadcast` prints.
struct BroadcastRounds {
  /// Each transfer is its sender, its receiver and its segment.
  std::vector<std::vector<std::array<std::int64_t, 3>>> rounds;
};

}  // namespace sadvise::protocol
