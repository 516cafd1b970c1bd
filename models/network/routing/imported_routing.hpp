#pragma once

#include "models/network/routing/forwarding_table.hpp"
#include "models/network/routing/spread_routing.hpp"
#include "models/network/routing/table_routing.hpp"

namespace sadvise {

/// Follows the switches' own forwarding tables, with a lane for each adapter. An address belongs to the
/// adapter that the tables deliver it to; of several, the lowest counts. Where the tables have no path, as to
/// a node that was down, traffic is spread over the shortest paths.
class ImportedRouting final : public TableRouting {
 public:
  /// A routing loop is an Error, and so are tables that belong to another fabric.
  ImportedRouting(const Cluster& cluster, const ShortestPaths& shortest,
                  std::span<const ForwardingTable> tables);

  bool append_flows(std::span<const Inflow> inflows, Destination to, Route& route) const override;
  Hops hops_in_gaps(SwitchId to) const override { return in_gaps_.hops_of(to, 0); }
  bool tells_adapters_apart() const override { return true; }

 private:
  SpreadRouting in_gaps_;
};

}  // namespace sadvise
