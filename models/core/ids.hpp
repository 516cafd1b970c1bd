#pragma once

#include <cstdint>

namespace sadvise {

// Indexes into one Cluster. They mean nothing in another, so records hold names instead.
using NodeId = std::uint32_t;
using SwitchId = std::uint32_t;
using LinkId = std::uint32_t;

using Rank = std::uint32_t;

}  // namespace sadvise
