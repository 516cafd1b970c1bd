#pragma once

#include "advisor/formats/text.hpp"
#include "models/network/topology.hpp"

namespace sadvise {

/// Reads topology.conf (tree or block), topology.yaml, or the output of `scontrol show topology` or of
/// `ibnetdiscover`, whichever the content is. `Include` lines are followed from the folder in the file's
/// name.
Topology read_topology(const TextFile& file);

}  // namespace sadvise
