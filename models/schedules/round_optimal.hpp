#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>

// Jia's broadcast of m segments among n processes in m - 1 + ceil(log2 n) rounds, the fewest possible when
// each may send one segment and receive one in a round (Parallel Computing 35, 2009). The MPI preload
// includes this header, so it must not need the C++ runtime.

namespace sadvise {

/// One process's part, with process 0 as the root. The processes form a hypercube of units, each of one
/// member or two, and the units exchange along one dimension after another.
class RoundOptimalBroadcast {
 public:
  struct Transfer {
    std::uint32_t peer = 0;
    std::int64_t segment = 0;
  };
  struct Round {
    std::optional<Transfer> send;
    std::optional<Transfer> receive;
  };

  RoundOptimalBroadcast(std::uint32_t processes, std::int64_t segments, std::uint32_t process)
      : segments_(segments),
        processes_(processes),
        process_(process),
        units_(std::bit_floor(processes)),
        dimensions_(std::countr_zero(units_)),
        unit_(process < units_ ? process : process - units_ + 1) {}

  std::int64_t rounds() const {
    return processes_ < 2 || segments_ == 0 ? 0 : segments_ - 1 + std::bit_width(processes_ - 1);
  }

  /// `index` is below rounds().
  Round round(std::int64_t index) const {
    const bool sends_out = process_ == member(unit_, index, /*outward=*/true);
    const bool takes_in = process_ == member(unit_, index, /*outward=*/false);
    const std::int64_t oldest = index - dimensions_;
    Round round;
    if (oldest < segments_ - 1) {
      const int dimension = static_cast<int>(index % dimensions_);
      const std::uint32_t partner = unit_ ^ (1U << dimension);
      const std::int64_t newest = oldest + distance_to_next_bit(dimension);
      const bool is_upper = unit_ > partner;
      if (sends_out && partner != 0)
        round.send = transfer(member(partner, index, /*outward=*/false), is_upper ? oldest : newest);
      if (takes_in && unit_ != 0)
        round.receive = transfer(member(partner, index, /*outward=*/true), is_upper ? newest : oldest);
    } else if (is_pair(unit_)) {
      (sends_out ? round.send : round.receive) = transfer(mate(), segments_ - 1);
    }
    if (is_pair(unit_)) (takes_in ? round.send : round.receive) = transfer(mate(), oldest - 1);
    return round;
  }

 private:
  bool is_pair(std::uint32_t unit) const { return unit > 0 && unit <= processes_ - units_; }
  std::uint32_t mate() const { return process_ == unit_ ? unit_ + units_ - 1 : unit_; }

  /// Of a pair, one sends to the partner unit and the other receives from it. They trade parts after each
  /// round whose dimension is set in the unit's number.
  std::uint32_t member(std::uint32_t unit, std::int64_t index, bool outward) const {
    if (!is_pair(unit)) return unit;
    const std::int64_t trades =
        index / dimensions_ * std::popcount(unit) + std::popcount(unit & ((1U << (index % dimensions_)) - 1));
    return (trades % 2 == 0) == outward ? unit : unit + units_ - 1;
  }

  /// In the unit's number, upward and round the end.
  int distance_to_next_bit(int dimension) const {
    const std::uint64_t twice = unit_ | (std::uint64_t{unit_} << dimensions_);
    return std::min(dimensions_, std::countr_zero(twice >> (dimension + 1)) + 1);
  }

  std::optional<Transfer> transfer(std::uint32_t peer, std::int64_t segment) const {
    if (segment < 0) return std::nullopt;
    return Transfer{peer, std::min(segment, segments_ - 1)};
  }

  std::int64_t segments_;
  std::uint32_t processes_;
  std::uint32_t process_;
  std::uint32_t units_;
  int dimensions_;
  std::uint32_t unit_;
};

/// Inside a node the same schedule runs again, in segments that a core's cache holds.
inline constexpr std::int64_t in_node_segment_bytes = 256 << 10;

/// Calls `assign(node, process)` for each of the nodes, which are numbered switch by switch from the root's.
/// The two members of a unit exchange data in every round, so they are put on one switch where possible.
/// `shares_switch(node)` says whether the next node is on the same switch.
template <class SharesSwitch, class Assign>
void assign_processes_to_nodes(std::uint32_t nodes, SharesSwitch shares_switch, Assign assign) {
  const std::uint32_t units = std::bit_floor(nodes);
  const std::uint32_t pairs = nodes - units;
  const auto starts_pair = [&](std::uint32_t node) { return node + 1 < nodes && shares_switch(node); };
  std::uint32_t close_pairs = 0;
  for (std::uint32_t node = 1; node < nodes && close_pairs < pairs; ++node) {
    if (!starts_pair(node)) continue;
    ++close_pairs;
    ++node;
  }

  assign(0, 0);
  std::uint32_t close = 0;
  std::uint32_t lone = 0;
  const std::uint32_t lone_in_pairs = 2 * (pairs - close_pairs);
  for (std::uint32_t node = 1; node < nodes; ++node) {
    if (close < close_pairs && starts_pair(node)) {
      assign(node, ++close);
      assign(++node, close + units - 1);
      continue;
    }
    assign(node, lone < lone_in_pairs ? close_pairs + 1 + lone / 2 + lone % 2 * (units - 1)
                                      : pairs + 1 + lone - lone_in_pairs);
    ++lone;
  }
}

}  // namespace sadvise
