#pragma once

#include <optional>
#include <span>
#include <vector>

#include "models/network/graph/cluster.hpp"

namespace sadvise {

struct LinkShare {
  LinkId link = 0;
  /// The part of the pair's traffic that crosses the link, in (0, 1].
  double share = 1;
};

/// The links between two ends, in no particular order. Whoever reads it adds up the shares of a repeated
/// link.
using Route = std::vector<LinkShare>;

/// Traffic that enters the fabric at a switch.
struct Inflow {
  SwitchId at = 0;
  double amount = 1;
};

struct Destination {
  SwitchId at = 0;
  /// The upward link of one adapter on that switch. Absent for all of them alike.
  std::optional<LinkId> adapter;
};

/// How traffic finds its way through the switches of one cluster. Safe to use from several threads.
class Routing {
 public:
  virtual ~Routing() = default;

  /// Appends the links from one switch to another, with shares that are parts of `share`.
  /// Returns false, and appends nothing, if there is no way.
  virtual bool append_route(SwitchId from, SwitchId to, double share, Route& route) const = 0;

  /// The same from several switches at once, with amounts for shares. Returns false if one has no way.
  virtual bool append_flows(std::span<const Inflow> inflows, Destination to, Route& route) const {
    bool arrives = true;
    for (const auto& [from, amount] : inflows) arrives = append_route(from, to.at, amount, route) && arrives;
    return arrives;
  }

  /// Whether two adapters of one switch may be reached by different paths.
  virtual bool tells_adapters_apart() const { return false; }
};

}  // namespace sadvise
