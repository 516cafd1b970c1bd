#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "models/network/graph/switch_graph.hpp"

namespace sadvise {

/// Where a packet is: its switch's id, plus the number of switches if it came there by a downward hop.
using RouteState = std::uint32_t;

/// One hop of the traffic toward some switch.
struct Hop {
  RouteState from = 0;
  RouteState to = 0;
  LinkId link = 0;
  /// A host at `from` first takes the packet off the network and sends it again: an in-transit buffer.
  bool relayed = false;
  /// Of the traffic at `from`.
  double share = 1;
};

/// The hops out of one state are adjacent, and come after the hops out of all the states that they lead to.
using Hops = std::vector<Hop>;

/// Which hops may follow each other. The default allows all.
struct TurnRules {
  /// By link, for up*/down*: no upward hop may follow one that descends...
  std::vector<std::uint8_t> descends;
  /// ...except through a host of the switch between them.
  bool relays = false;
  /// By link: of all hops that lead nearer, only those in the lowest dimension are taken.
  std::vector<std::uint32_t> dimension;
};

/// Finds all the paths that have the fewest hops under some rules, and among those the fewest relays.
class ShortestPaths {
 public:
  /// From one state to the destination.
  struct Distance {
    static constexpr std::uint16_t never = 0xFFFF;

    std::uint16_t hops = never;
    std::uint16_t relays = never;
    float paths = 0;
  };

  struct DistanceTable {
    std::vector<Distance> of_state;
    std::vector<RouteState> nearest_first;
  };

  ShortestPaths(std::shared_ptr<const SwitchGraph> graph, TurnRules rules)
      : graph_(std::move(graph)), rules_(std::move(rules)), switches_(graph_->size()) {}

  const SwitchGraph& graph() const { return *graph_; }
  RouteState states() const { return rules_.descends.empty() ? switches_ : 2 * switches_; }
  SwitchId switch_of(RouteState state) const { return state < switches_ ? state : state - switches_; }

  /// Whether or not the rules allow it.
  Hop hop(RouteState from, LinkId link) const {
    const bool down = descends(link);
    return {from, graph_->end_of[link] + (down ? switches_ : 0), link, from >= switches_ && !down};
  }

  DistanceTable toward(SwitchId destination) const;
  /// The best hops out of one state, with shares that spread its traffic equally over whole paths.
  void append_hops(const DistanceTable& distances, RouteState from, Hops& hops) const;
  /// Those out of every state.
  Hops all_hops(const DistanceTable& distances) const;

 private:
  bool descends(LinkId link) const { return !rules_.descends.empty() && rules_.descends[link] != 0; }
  bool can_relay(SwitchId at) const { return rules_.relays && graph_->has_nodes(at); }
  void count_hops(DistanceTable& distances) const;
  template <class Visit>
  void for_nearer_hops(const DistanceTable& distances, RouteState from, Visit visit) const;

  std::shared_ptr<const SwitchGraph> graph_;
  TurnRules rules_;
  SwitchId switches_;
};

}  // namespace sadvise
