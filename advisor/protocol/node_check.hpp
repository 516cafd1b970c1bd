#pragma once

#include <vector>

#include "advisor/protocol/operations.hpp"
#include "models/network/ports/port_health.hpp"

namespace sadvise::protocol {

/// What `node check` prints with --json. It is never sent. A faulty port makes the verdict `suspect`.
struct NodeCheck : NodeVerdict {
  std::vector<PortHealth> ports;
};

}  // namespace sadvise::protocol
