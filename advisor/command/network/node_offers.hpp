#pragma once

#include <string>
#include <vector>

#include "advisor/protocol/verify.hpp"

namespace sadvise::command {

struct SlurmOffer {
  std::vector<protocol::NodeOffer> nodes;
  /// Those that are up, the default one first.
  std::vector<std::string> partitions;
};

/// Asks sinfo, so that it needs no daemon and is never stale.
SlurmOffer ask_for_nodes();

}  // namespace sadvise::command
