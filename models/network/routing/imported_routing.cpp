#include "models/network/routing/imported_routing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "models/core/error.hpp"

namespace sadvise {
namespace {

/// Switches times addresses.
constexpr std::size_t max_entries = std::size_t{1} << 26U;

std::size_t lane_of(const SwitchGraph& graph, Destination to) {
  const std::vector<LinkId>& adapters = graph.adapters[to.at];
  return to.adapter ? std::ranges::lower_bound(adapters, *to.adapter) - adapters.begin() : 0;
}

class TableReader {
 public:
  TableReader(const Cluster& cluster, const SwitchGraph& graph, std::span<const ForwardingTable> tables)
      : cluster_(cluster), graph_(graph), ports_of_(graph.size()), link_at_port_(graph.size()) {
    if (tables.empty())
      throw Error("there are no forwarding tables; give them with `sadvise import routes FILE`",
                  Fault::not_found);
    if (cluster.layout() == Layout::declared)
      throw Error("forwarding tables need a topology from ibnetdiscover, which has the port numbers");
    std::unordered_map<std::uint64_t, std::span<const std::uint8_t>> by_guid;
    for (const ForwardingTable& table : tables) by_guid[table.switch_guid] = table.ports;
    for (SwitchId id = 0; id < graph.size(); ++id) {
      ports_of_[id] = by_guid[cluster.switches()[id].guid];
      addresses_ = std::max(addresses_, ports_of_[id].size());
      link_at_port_[id].assign(ForwardingTable::no_port + 1, Lane::no_link);
    }
    if (addresses_ == 0) {
      throw Error(fmt::format("the forwarding tables are of another fabric: it has no switch {}",
                              name_from_guid(tables.front().switch_guid)));
    }
    for (LinkId id = 0; id < cluster.links().size(); ++id) {
      const Link& link = cluster.links()[id];
      if (!link.from.is_node && link.port > 0 && link.port < ForwardingTable::no_port)
        link_at_port_[link.from.index][link.port] = id;
    }
  }

  Lanes read() const {
    if ((cluster_.links().size() - graph_.link_count) / 2 * graph_.size() > max_entries)
      throw Error(fmt::format("the forwarding tables would have over {} entries", max_entries));
    Lanes lanes;
    for (const std::vector<LinkId>& adapters : graph_.adapters) {
      const std::size_t count = std::max<std::size_t>(adapters.size(), 1);
      lanes.emplace_back(count, Lane{1.0 / count});
    }
    for (std::size_t address = 0; address < addresses_; ++address) {
      const std::optional<Destination> owner = owner_of(address);
      std::vector<LinkId> next = next_links_to(address, owner);
      // A switch's own address is used only if the switch has no adapter.
      if (!owner || (!owner->adapter && graph_.has_nodes(owner->at))) continue;
      Lane& lane = lanes[owner->at][lane_of(graph_, *owner)];
      if (lane.next.empty()) lane.next = std::move(next);
    }
    for (std::vector<Lane>& to_switch : lanes) {
      for (Lane& lane : to_switch) lane.next.resize(graph_.size(), Lane::no_link);
    }
    return lanes;
  }

 private:
  std::uint8_t port_of(SwitchId at, std::size_t address) const {
    return address < ports_of_[at].size() ? ports_of_[at][address] : ForwardingTable::no_port;
  }

  const std::string& name_of(const Destination& owner) const {
    return cluster_.name_of(owner.adapter ? cluster_.links()[*owner.adapter].from
                                          : Endpoint{false, owner.at});
  }

  std::optional<Destination> owner_of(std::size_t address) const {
    std::optional<Destination> owner;
    for (SwitchId at = 0; at < graph_.size(); ++at) {
      const std::uint8_t port = port_of(at, address);
      const LinkId link = link_at_port_[at][port];
      if (port != 0 && (link == Lane::no_link || !cluster_.links()[link].to.is_node)) continue;
      const Destination found{at, port == 0 ? std::nullopt : std::optional(reverse_of(link))};
      if (owner) {
        throw Error(
            fmt::format("the forwarding tables do not match the cabling: they deliver LID {} both to {} "
                        "and to {}",
                        address, name_of(*owner), name_of(found)));
      }
      owner = found;
    }
    return owner;
  }

  /// By switch, the link toward the address's owner. There is none where the tables do not lead to the owner.
  std::vector<LinkId> next_links_to(std::size_t address, const std::optional<Destination>& owner) const {
    enum class Delivery : std::uint8_t { unknown, on_trail, arrives, lost };
    std::vector<Delivery> deliveries(graph_.size());
    if (owner) deliveries[owner->at] = Delivery::arrives;
    std::vector<LinkId> next(graph_.size(), Lane::no_link);
    std::vector<SwitchId> trail;
    for (SwitchId start = 0; start < graph_.size(); ++start, trail.clear()) {
      SwitchId at = start;
      while (deliveries[at] == Delivery::unknown) {
        trail.push_back(at);
        next[at] = link_at_port_[at][port_of(at, address)];
        deliveries[at] = next[at] == Lane::no_link ? Delivery::lost : Delivery::on_trail;
        if (deliveries[at] == Delivery::on_trail) at = graph_.end_of[next[at]];
      }
      if (deliveries[at] == Delivery::on_trail)
        refuse_loop(address, {std::ranges::find(trail, at), trail.end()});
      for (const SwitchId passed : trail) {
        deliveries[passed] = deliveries[at];
        if (deliveries[at] == Delivery::lost) next[passed] = Lane::no_link;
      }
    }
    return next;
  }

  [[noreturn]] void refuse_loop(std::size_t address, std::span<const SwitchId> loop) const {
    std::vector<std::string> names;
    for (const SwitchId id : loop) names.push_back(cluster_.switches()[id].name);
    throw Error(fmt::format("the forwarding tables have a routing loop: packets for LID {} go round {} > {}",
                            address, fmt::join(names, " > "), names.front()));
  }

  const Cluster& cluster_;
  const SwitchGraph& graph_;
  /// By switch.
  std::vector<std::span<const std::uint8_t>> ports_of_;
  std::vector<std::vector<LinkId>> link_at_port_;
  std::size_t addresses_ = 0;
};

}  // namespace

ImportedRouting::ImportedRouting(const Cluster& cluster, const ShortestPaths& shortest,
                                 std::span<const ForwardingTable> tables)
    : TableRouting(shortest, TableReader(cluster, shortest.graph(), tables).read()), in_gaps_(shortest) {}

bool ImportedRouting::append_flows(std::span<const Inflow> inflows, Destination to, Route& route) const {
  std::span<const Lane> lanes = lanes_to(to.at);
  if (to.adapter) lanes = lanes.subspan(lane_of(shortest_paths().graph(), to), 1);
  std::vector<Inflow> uncovered;
  for (const Lane& lane : lanes) {
    for (Inflow inflow : inflows) {
      inflow.amount /= lanes.size();
      if (inflow.at != to.at && lane.next[inflow.at] == Lane::no_link) uncovered.push_back(inflow);
      follow(lane, inflow, route);
    }
  }
  return uncovered.empty() || in_gaps_.append_flows(uncovered, to, route);
}

}  // namespace sadvise
