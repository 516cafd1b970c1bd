#pragma once

#include "advisor/formats/text/text.hpp"
#include "models/network/graph/topology.hpp"

namespace sadvise {

/// Reads topology.conf (tree or block), topology.yaml, or the output of `scontrol show topology` or of
/// `ibnetdiscover`, whichever the content is. `Include` lines are followed from the folder in the file's
/// name.
Topology read_topology(const TextFile& file);

/// One way to write a topology.
struct TopologyFormat {
  /// Whether a file with these non-blank lines is meant to be of this format. Mistakes are for `read` to
  /// name.
  bool (*recognises)(const std::vector<Line>& lines);
  Topology (*read)(const TextFile& file);
};

}  // namespace sadvise
