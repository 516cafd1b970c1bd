#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "models/schedules/collective.hpp"

// The table from which the MPI preload picks an algorithm for each call. The preload includes this header, so
// it must not need the C++ runtime.

namespace sadvise {

/// The preload's schedules. It runs them with point-to-point messages, and so alike on every MPI library.
enum class Method : std::uint8_t {
  linear,
  linear_sync,
  linear_nb,
  pipeline,
  binary_tree,
  binomial,
  knomial,
  round_optimal,
  scatter_allgather,
  scatter_allgather_ring,
  recursive_doubling,
  recursive_halving,
  rabenseifner,
  ring,
  neighbor,
  bruck,
  pairwise
};
constexpr auto names_of(Method) {
  return std::array{"linear",
                    "linear_sync",
                    "linear_nb",
                    "pipeline",
                    "binary_tree",
                    "binomial",
                    "knomial",
                    "round_optimal",
                    "scatter_allgather",
                    "scatter_allgather_ring",
                    "recursive_doubling",
                    "recursive_halving",
                    "rabenseifner",
                    "ring",
                    "neighbor",
                    "bruck",
                    "pairwise"};
}

/// The most that a rank copies a call's data aside, since the job's memory limit does not allow for a copy.
inline constexpr std::uint64_t max_staged_bytes = 4U << 20U;
/// From this size the ranks vote before each replaced call, with a small allreduce. A call with a root is
/// voted on only above max_staged_bytes.
inline constexpr std::uint64_t min_voted_bytes = 1U << 20U;
/// In a job that can reach a GPU they always vote, and no smaller call is replaced.
inline constexpr std::uint64_t min_bytes_beside_gpus = 256U << 10U;

/// A method as it serves one collective.
struct OwnSchedule {
  Collective collective;
  Method method;
  /// It takes a segment size.
  bool segments = false;
  /// It can run among one leader for each node.
  bool runs_by_node = false;
  /// Larger calls go to the library.
  std::uint64_t max_bytes = UINT64_MAX;
};

inline constexpr auto own_schedules = std::to_array<OwnSchedule>({
    {Collective::bcast, Method::linear, false, true},
    {Collective::bcast, Method::pipeline, true, true},
    {Collective::bcast, Method::binary_tree, true, true},
    {Collective::bcast, Method::binomial, true, true},
    {Collective::bcast, Method::knomial, true, true},
    {Collective::bcast, Method::round_optimal, true, true},
    {Collective::bcast, Method::scatter_allgather, false, true},
    {Collective::bcast, Method::scatter_allgather_ring, false, true},

    {Collective::reduce, Method::linear, false, true},
    {Collective::reduce, Method::pipeline, true, true},
    {Collective::reduce, Method::binary_tree, true, true},
    {Collective::reduce, Method::binomial, true, true},
    {Collective::reduce, Method::rabenseifner, false, true},

    {Collective::allreduce, Method::binomial, true, true},
    {Collective::allreduce, Method::recursive_doubling, false, true},
    {Collective::allreduce, Method::rabenseifner, false, true},
    {Collective::allreduce, Method::ring, true, true},

    {Collective::allgather, Method::bruck, false, true},
    {Collective::allgather, Method::recursive_doubling, false, true},
    {Collective::allgather, Method::ring, true, true},
    {Collective::allgather, Method::neighbor, false, true},

    {Collective::alltoall, Method::linear},
    {Collective::alltoall, Method::pairwise},
    {Collective::alltoall, Method::bruck, false, false, max_staged_bytes},

    {Collective::reduce_scatter, Method::recursive_halving, false, false, max_staged_bytes},
    {Collective::reduce_scatter, Method::ring},
    {Collective::reduce_scatter, Method::pairwise},

    {Collective::gather, Method::linear},
    {Collective::gather, Method::linear_sync},
    {Collective::gather, Method::binomial, false, false, max_staged_bytes},

    {Collective::scatter, Method::linear},
    {Collective::scatter, Method::linear_nb},
    {Collective::scatter, Method::binomial, false, false, max_staged_bytes},
});

/// Null if the method does not serve that collective.
constexpr const OwnSchedule* find_own_schedule(Collective collective, Method method) {
  const auto* const found = std::find_if(own_schedules.begin(), own_schedules.end(), [&](const auto& each) {
    return each.collective == collective && each.method == method;
  });
  return found != own_schedules.end() ? found : nullptr;
}

/// What a call does with its data. A reduction of any other kind always goes to the library.
enum class Operands : std::uint8_t {
  /// It only moves it.
  data,
  /// A predefined operation on integers of 32 or 64 bits, which gives the same result in any order.
  integers,
  /// A sum, product, minimum or maximum of floating-point numbers, whose bits depend on the order.
  floats
};
constexpr auto names_of(Operands) { return std::array{"data", "integers", "floats"}; }

/// When a rule's candidates are used. With any but `always`, the running job times them beside the library's
/// own choice and keeps the fastest, and a candidate must give the library's very bits. On floats it is
/// therefore used only for an allreduce of sums, once the job has checked that both add in the same order.
enum class RuleUse : std::uint8_t {
  /// Only after the job has timed one to be clearly faster.
  if_confirmed,
  /// The first, from the first call on.
  until_refuted,
  /// The first, and nothing is timed, so that its rounding is repeatable.
  always
};
constexpr auto names_of(RuleUse) { return std::array{"if_confirmed", "until_refuted", "always"}; }

struct CallCandidate {
  Method method = Method::linear;
  /// The method runs among one leader for each node, with a binomial tree inside the nodes.
  bool by_node = false;
  /// 0 is unsegmented.
  std::uint32_t segment_bytes = 0;

  bool operator==(const CallCandidate&) const = default;
};

/// Both ends belong to it.
struct Bounds {
  std::uint64_t min = 0;
  std::uint64_t max = INT64_MAX;

  constexpr bool contains(std::uint64_t value) const { return min <= value && value <= max; }
  bool operator==(const Bounds&) const = default;
};

inline constexpr std::size_t max_candidates = 3;

/// The first rule that a call meets holds for it. A call that meets none goes to the library.
struct CallRule {
  Collective collective = Collective::bcast;
  Operands operands = Operands::data;
  /// Of the call's communicator. Its ranks a node are its size over its nodes, rounded up.
  Bounds nodes;
  Bounds ranks_per_node;
  /// The largest buffer that a rank holds.
  Bounds bytes;
  RuleUse use = RuleUse::if_confirmed;
  /// The most promising first. With none, the rule keeps its calls for the library.
  std::uint8_t candidate_count = 0;
  std::array<CallCandidate, max_candidates> candidates{};

  bool operator==(const CallRule&) const = default;
};

/// For one library.
inline constexpr std::size_t max_call_rules = 1024;

/// The table's file starts with this. Then `library NAME` begins the rules for each library, one a line:
///
///     COLLECTIVE OPERANDS NODES RANKS_PER_NODE BYTES USE CANDIDATE...
///
/// Bounds are MIN-MAX, and a candidate METHOD/SEGMENT_BYTES, with `_by_node` after the method if it is so.
inline constexpr const char* call_table_heading = "sadvise call table 1\n";
inline constexpr const char* by_node_suffix = "_by_node";

/// In a Timing, a candidate's name has this in front, which tells it from the library's algorithms.
inline constexpr const char* own_timing_prefix = "sadvise_";

}  // namespace sadvise
