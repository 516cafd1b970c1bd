#include <gtest/gtest.h>

#include <numeric>
#include <string>
#include <vector>

#include "models/schedules/round_optimal.hpp"

namespace sadvise {
namespace {

struct Sent {
  std::uint32_t from;
  std::uint32_t to;
  std::int64_t segment;

  bool operator==(const Sent&) const = default;
};
using Rounds = std::vector<std::vector<Sent>>;

/// Each rank works its part out alone. What senders and receivers expect must be the same.
Rounds rounds_of(std::uint32_t ranks, std::int64_t segments) {
  Rounds sent(RoundOptimalBroadcast(ranks, segments, 0).rounds());
  Rounds received(sent.size());
  for (std::uint32_t rank = 0; rank < ranks; ++rank) {
    const RoundOptimalBroadcast part(ranks, segments, rank);
    for (std::int64_t index = 0; index < part.rounds(); ++index) {
      const auto [send, receive] = part.round(index);
      if (send) sent.at(index).push_back({rank, send->peer, send->segment});
      if (receive) received.at(index).push_back({receive->peer, rank, receive->segment});
    }
  }
  for (std::vector<Sent>& round : received) std::ranges::sort(round, {}, &Sent::from);
  EXPECT_TRUE(sent == received) << ranks << " ranks, " << segments << " segments";
  return sent;
}

/// Knows the rules of a broadcast, and nothing of how the schedule is made.
std::string fault_of(const Rounds& rounds, std::size_t ranks, std::size_t segments) {
  std::size_t doublings = 0;
  while ((std::size_t{1} << doublings) < ranks) ++doublings;
  if (rounds.size() != segments - 1 + doublings) return "not the fewest rounds";
  std::vector<char> holds(ranks * segments);
  std::fill_n(holds.begin(), segments, 1);
  for (const std::vector<Sent>& round : rounds) {
    std::vector<int> sends(ranks);
    std::vector<int> receives(ranks);
    for (const auto& [from, to, segment] : round) {
      if (segment < 0 || segment >= static_cast<std::int64_t>(segments)) return "no such segment";
      if (++sends.at(from) > 1 || ++receives.at(to) > 1) return "two transfers at one port";
      if (holds[from * segments + segment] == 0) return "sent before it was held";
      if (holds[to * segments + segment] != 0) return "received twice";
    }
    for (const auto& [from, to, segment] : round) holds[to * segments + segment] = 1;
  }
  return std::ranges::count(holds, 0) > 0 ? "not delivered" : "";
}

TEST(RoundOptimalBroadcast, PassesTheCheckerForUpTo300Ranks) {
  for (std::uint32_t ranks = 2; ranks <= 300; ++ranks) {
    for (const int segments : {1, 2, 3, 4, 5, 7, 8, 9, 12, 17, 40})
      ASSERT_EQ(fault_of(rounds_of(ranks, segments), ranks, segments), "") << ranks << " " << segments;
  }
  for (const std::uint32_t ranks : {1023, 1024, 1025, 5000})
    EXPECT_EQ(fault_of(rounds_of(ranks, 25), ranks, 25), "");
  EXPECT_TRUE(rounds_of(1, 5).empty());
}

TEST(RoundOptimalBroadcast, GivesTheKnownRoundsForSixRanks) {
  EXPECT_TRUE(rounds_of(6, 3) == (Rounds{{{0, 4, 0}},
                                         {{0, 5, 1}, {4, 3, 0}},
                                         {{0, 1, 2}, {3, 2, 0}, {5, 3, 1}},
                                         {{0, 2, 2}, {1, 3, 2}, {2, 5, 0}, {3, 4, 1}, {4, 1, 0}},
                                         {{1, 4, 2}, {2, 5, 2}, {4, 1, 1}, {5, 2, 1}}}));
}

TEST(RoundOptimalBroadcast, TheCheckerFindsPlantedFaults) {
  const auto with = [](std::size_t round, Sent extra) {
    Rounds rounds = rounds_of(6, 3);
    rounds[round].push_back(extra);
    return fault_of(rounds, 6, 3);
  };
  EXPECT_EQ(with(0, {0, 1, 0}), "two transfers at one port");
  EXPECT_EQ(with(0, {4, 1, 0}), "sent before it was held");
  EXPECT_EQ(with(4, {0, 3, 0}), "received twice");
  Rounds rounds = rounds_of(6, 3);
  rounds.back().pop_back();
  EXPECT_EQ(fault_of(rounds, 6, 3), "not delivered");
  rounds.emplace_back();
  EXPECT_EQ(fault_of(rounds, 6, 3), "not the fewest rounds");
}

TEST(SeatNodes, SeatsEachOnceAndKeepsUnitsOnOneSwitchWhereItCan) {
  for (const std::uint32_t per_switch : {1, 2, 3, 4, 16}) {
    for (std::uint32_t nodes = 1; nodes <= 70; ++nodes) {
      std::vector<std::uint32_t> node_of(nodes, nodes);
      assign_processes_to_nodes(
          nodes, [&](std::uint32_t node) { return node / per_switch == (node + 1) / per_switch; },
          [&](std::uint32_t node, std::uint32_t process) { node_of.at(process) = node; });
      std::vector<std::uint32_t> all(nodes);
      std::iota(all.begin(), all.end(), 0);
      ASSERT_TRUE(std::ranges::is_permutation(node_of, all) && node_of[0] == 0) << nodes;

      std::uint32_t possible = 0;
      for (std::uint32_t first = 0; first < nodes; first += per_switch)
        possible += (std::min(per_switch, nodes - first) - (first == 0 ? 1 : 0)) / 2;
      const std::uint32_t units = std::bit_floor(nodes);
      std::uint32_t close = 0;
      for (std::uint32_t unit = 1; unit <= nodes - units; ++unit)
        close += node_of[unit] / per_switch == node_of[unit + units - 1] / per_switch ? 1 : 0;
      ASSERT_EQ(close, std::min(possible, nodes - units)) << nodes << " " << per_switch;
    }
  }
}

}  // namespace
}  // namespace sadvise
