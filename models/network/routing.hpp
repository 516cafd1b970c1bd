#pragma once

#include <vector>

#include "models/network/cluster.hpp"

namespace sadvise {

struct LinkShare {
  LinkId link = 0;
  /// The part of the pair's traffic that crosses the link, in (0, 1].
  double share = 1;
};

/// The links between two ends, in no particular order. Whoever reads it adds up the shares of a repeated
/// link.
using Route = std::vector<LinkShare>;

/// How traffic finds its way through the switches of one cluster. Safe to use from several threads.
class Routing {
 public:
  virtual ~Routing() = default;

  /// Appends the links from one switch to another, with shares that are parts of `share`.
  /// Returns false, and appends nothing, if there is no way.
  virtual bool append_route(SwitchId from, SwitchId to, double share, Route& route) const = 0;
};

}  // namespace sadvise
