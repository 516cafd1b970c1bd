#pragma once

#include <vector>

#include "models/network/routing/routing.hpp"

namespace sadvise {

/// Routes up to the nearest common ancestors and down again, spread equally over all such paths. It serves
/// what Slurm's files can describe: trees, fat trees whose switches have several parents, and forests. It
/// keeps each switch's ancestors, and nothing per pair.
class TreeRouting final : public Routing {
 public:
  explicit TreeRouting(const Cluster& cluster);

  bool append_route(SwitchId from, SwitchId to, double share, Route& route) const override;

 private:
  /// All shortest paths up from a switch to one ancestor, or to itself.
  struct Ascent {
    SwitchId ancestor = 0;
    std::uint32_t hops = 0;
    double paths = 0;
    /// Upward links, each with the number of those paths that use it in place of a share.
    Route links;
  };

  /// For each switch, ordered by ancestor.
  std::vector<std::vector<Ascent>> ascents_;
};

}  // namespace sadvise
