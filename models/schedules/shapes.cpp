#include "models/schedules/shapes.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

#include "models/schedules/halo_grid.hpp"

namespace sadvise::shapes {
namespace {

Messages hypercube_exchanges(const Hypercube& cube, double shrink) {
  Messages messages(cube.corners * std::countr_zero(cube.corners));
  double size = 1;
  for (Rank distance = 1, round = 0; distance < cube.corners; distance *= 2, ++round) {
    size *= shrink;
    for (Rank corner = 0; corner < cube.corners; ++corner)
      messages[round * cube.corners + corner] = {cube.rank_of(corner), cube.rank_of(corner ^ distance), round,
                                                 1, size};
  }
  return messages;
}

}  // namespace

void append_shift(Messages& messages, Rank ranks, Rank distance, double size, std::uint32_t sends) {
  const std::uint32_t round = messages.empty() ? 0 : messages.back().round + 1;
  messages.resize(messages.size() + ranks, {0, 0, round, sends, size});
  const std::span<Message> shift = std::span(messages).last(ranks);
  for (Rank from = 0, to = distance % ranks; from < ranks; ++from, to = to + 1 == ranks ? 0 : to + 1) {
    shift[from].from = from;
    shift[from].to = to;
  }
}

Messages tree_of(Rank ranks, Rank (*parent_of)(Rank)) {
  Messages messages;
  for (Rank rank = 1; rank < ranks; ++rank) {
    const Rank parent = parent_of(rank);
    messages.push_back({parent, rank, parent == 0 ? 0 : messages[parent - 1].round + 1});
  }
  return messages;
}

Messages ring(Rank ranks) {
  Messages messages;
  if (ranks > 1) append_shift(messages, ranks, 1);
  return messages;
}

Messages all_pairs(Rank ranks) {
  Messages messages;
  for (Rank distance = 1; distance < ranks; ++distance) append_shift(messages, ranks, distance);
  return messages;
}

Messages halo(Rank ranks) {
  Messages messages;
  Rank stride = ranks;
  for (const Rank extent : halo_grid(ranks)) {
    stride /= extent;
    if (extent == 1) continue;
    for (const Rank step : {Rank{1}, extent - 1}) {
      for (Rank rank = 0; rank < ranks; ++rank) {
        const Rank position = rank / stride % extent;
        messages.push_back({rank, rank - position * stride + (position + step) % extent * stride});
      }
    }
  }
  return messages;
}

Messages star(Rank ranks) {
  return tree_of(ranks, [](Rank) { return Rank{0}; });
}

Messages chain(Rank ranks) {
  return tree_of(ranks, [](Rank rank) { return rank - 1; });
}

Messages parallel_chains(Rank ranks) {
  Messages messages;
  Rank rank = 1;
  for (Rank chains_left = chain_fanout; chains_left > 0; --chains_left) {
    const Rank length = (ranks - rank + chains_left - 1) / chains_left;
    for (Rank round = 0; round < length; ++round, ++rank)
      messages.push_back({round == 0 ? 0 : rank - 1, rank, round});
  }
  return messages;
}

Messages binary_tree(Rank ranks) {
  return tree_of(ranks, [](Rank rank) {
    const Rank level_width = std::bit_floor(rank + 1);
    const Rank above = rank - level_width / 2;
    return above < level_width - 1 ? above : above - level_width / 2;
  });
}

Messages binomial_blocks(Rank ranks) {
  Messages messages;
  for (Rank distance = std::bit_ceil(ranks) / 2, round = 0; distance > 0; distance /= 2, ++round) {
    for (Rank to = distance; to < ranks; to += 2 * distance)
      messages.push_back({to - distance, to, round, 1, static_cast<double>(std::min(distance, ranks - to))});
  }
  return messages;
}

Messages binomial_tree(Rank ranks) {
  Messages messages = binomial_blocks(ranks);
  for (Message& message : messages) message.size = 1;
  return messages;
}

Hypercube::Hypercube(Rank ranks, StandIn stand_in)
    : corners(std::bit_floor(ranks)), pairs(ranks - corners), offset(stand_in == StandIn::odd ? 1 : 0) {}

Messages fold_pairs(Rank ranks) {
  Messages messages;
  for (Rank pair = 0; pair < ranks - std::bit_floor(ranks); ++pair)
    messages.push_back({2 * pair, 2 * pair + 1});
  return messages;
}

Messages doubling(Rank ranks) { return hypercube_exchanges({ranks, StandIn::odd}, 1); }
Messages halving_among_even(Rank ranks) { return hypercube_exchanges({ranks, StandIn::even}, 0.5); }
Messages halving_among_odd(Rank ranks) { return hypercube_exchanges({ranks, StandIn::odd}, 0.5); }

Messages doubling_blocks(Rank ranks) {
  Messages messages;
  std::uint32_t round = 0;
  for (Rank distance = 1; distance < ranks; distance *= 2, ++round) {
    for (Rank rank = 0; rank < ranks; ++rank) {
      const double held = std::min(distance, ranks - (rank & ~(distance - 1)));
      if ((rank ^ distance) < ranks) messages.push_back({rank, rank ^ distance, round, 1, held});
    }
    // The last group may have a whole lower half and only `served` ranks in its upper one.
    const Rank group = ranks & ~(2 * distance - 1);
    if (ranks <= group + distance) continue;
    const Rank served = ranks - group - distance;
    for (Rank step = distance / 2; step >= 1 && 2 * step > served; step /= 2) {
      ++round;
      for (Rank rank = group; rank < group + distance; ++rank) {
        const Rank place = rank % (2 * step);
        if (place < step && place < served && place + step >= served)
          messages.push_back({rank, rank + step, round, 1, static_cast<double>(served)});
      }
    }
  }
  return messages;
}

Schedule pipelined(Shape tree, double bytes, double segment_bytes) {
  if (segment_bytes == 0 || bytes <= segment_bytes) return {{tree, bytes}};
  const double segments = std::ceil(bytes / segment_bytes);
  return {{tree, bytes / segments}, {tree, bytes / segments, segments - 1, Sequencing::stream}};
}

Schedule as_reduction(Schedule schedule) {
  for (Phase& phase : schedule) phase.reversed = phase.combines = true;
  return schedule;
}

}  // namespace sadvise::shapes
