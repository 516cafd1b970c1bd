#pragma once

#include <cstdint>
#include <vector>

#include "models/core/ids.hpp"

namespace sadvise {

/// Messages of one round travel at the same time, and a round starts when the one before it has ended.
struct Message {
  Rank from = 0;
  Rank to = 0;
  std::uint32_t round = 0;
  /// The separate sends that it is made of.
  std::uint32_t sends = 1;
  /// In units of its phase's `bytes`.
  double size = 1;
};
using Messages = std::vector<Message>;

/// Who sends to whom, whatever the size: a function that lists the messages among some number of ranks.
/// Equal shapes are routed once.
using Shape = Messages (*)(Rank ranks);

/// How the messages of a phase follow each other.
enum class Sequencing : std::uint8_t {
  rounds,
  /// All rounds overlap and hide each other's latency, as in a full pipeline.
  stream,
  /// One message at a time, as blocking sends or receives at a root make them.
  in_turn
};

/// Which ranks of the step a shape's rank numbers refer to.
enum class Scope : std::uint8_t {
  all_ranks,
  /// The lowest rank of each node.
  leaders,
  /// The ranks of a node, on all nodes at once.
  each_node
};

struct Phase {
  Shape shape = nullptr;
  double bytes = 0;
  double repeats = 1;
  Sequencing sequencing = Sequencing::rounds;
  /// The shape is played backward: last round first, and from receiver to sender.
  bool reversed = false;
  /// Receivers apply a reduction to what they get.
  bool combines = false;
  Scope scope = Scope::all_ranks;
};

/// Phases run one after another.
using Schedule = std::vector<Phase>;

inline Schedule operator+(Schedule first, const Schedule& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// One call of a collective, with rank 0 as its root.
struct Call {
  Rank ranks = 0;
  /// The largest buffer that a rank holds.
  double bytes = 0;
  /// 0 is unsegmented.
  double segment_bytes = 0;
  /// The libraries' fallbacks look at the count of elements, which a size does not tell.
  double element_bytes = sizeof(double);

  double elements() const { return bytes / element_bytes; }
  double block_bytes() const { return bytes / ranks; }
};

}  // namespace sadvise
