#include "advisor/decide/order/graph_partition.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <set>

// Recursive bisection. Each starts from a greedily grown region (Karypis and Kumar, 1998) and is refined by
// the moves of Fiduccia and Mattheyses (1982). Parts that touch are then refined against each other.

namespace sadvise {
namespace {

using Vertex = TrafficGraph::Vertex;

/// A pass gives up after so many moves without a new best.
constexpr std::size_t max_moves_without_gain = 24;
constexpr std::size_t max_passes = 6;

/// Two sides, of which side 0 is to hold `first_size` vertices.
class Bisection {
 public:
  Bisection(const TrafficGraph& graph, std::size_t first_size, bool pin_first)
      : graph_(graph), first_size_(first_size), pin_first_(pin_first), vertices_(graph.size()) {
    for (Vertex vertex = 0; vertex < graph.size(); ++vertex) {
      vertices_[vertex].bytes = graph.bytes_of(vertex);
      rounding_ += vertices_[vertex].bytes * 1e-12;
    }
  }

  /// The first vertices against the rest: the program's own numbering is often a good start.
  void split_in_order() {
    start_on(1);
    for (Vertex vertex = 0; vertex < first_size_; ++vertex) flip(vertex, /*queue_neighbours=*/false);
  }

  void grow_from(Vertex seed, std::size_t side) {
    start_on(1 - side);
    if (pin_first_ && side == 0) flip(0, /*queue_neighbours=*/true);
    for (Vertex next_unreached = 0; on_first_side_ != first_size_;) {
      std::optional<Vertex> vertex = best_on(1 - side);
      if (!vertex && !vertices_[seed].locked) vertex = seed;
      for (; !vertex; ++next_unreached) {
        if (!vertices_[next_unreached].locked) vertex = next_unreached;
      }
      flip(*vertex, /*queue_neighbours=*/true);
    }
  }

  /// Returns whether the cut became smaller.
  bool refine() {
    std::size_t passes = 0;
    while (passes < max_passes && improve()) ++passes;
    return passes > 0;
  }

  double cut() const { return cut_; }

  /// Side 0 and then side 1, each in rising order.
  std::vector<Vertex> order() const {
    std::vector<Vertex> order(graph_.size());
    std::array<std::size_t, 2> next{0, first_size_};
    for (Vertex vertex = 0; vertex < graph_.size(); ++vertex) order[next[vertices_[vertex].side]++] = vertex;
    return order;
  }

 private:
  struct State {
    double bytes = 0;
    /// What the cut would lose if the vertex changed sides.
    double gain = 0;
    std::uint8_t side = 0;
    bool locked = false;
  };

  /// Among equal gains the older entry wins, which keeps a growing region compact.
  struct Entry {
    double gain = 0;
    std::uint32_t age = 0;
    Vertex vertex = 0;

    bool operator<(const Entry& other) const {
      return gain < other.gain || (gain == other.gain && age > other.age);
    }
  };

  void unlock() {
    for (State& state : vertices_) state.locked = false;
    vertices_[0].locked = pin_first_;
    for (std::vector<Entry>& queue : queues_) queue.clear();
  }

  void start_on(std::size_t side) {
    for (State& state : vertices_) state = {state.bytes, -state.bytes, static_cast<std::uint8_t>(side)};
    on_first_side_ = side == 0 ? graph_.size() : 0;
    cut_ = 0;
    unlock();
  }

  void enqueue(Vertex vertex) {
    const State& state = vertices_[vertex];
    if (state.locked) return;
    queues_[state.side].push_back({state.gain, ++clock_, vertex});
    std::push_heap(queues_[state.side].begin(), queues_[state.side].end());
  }

  /// Entries are never updated; those that are out of date are dropped here.
  std::optional<Vertex> best_on(std::size_t side) {
    for (std::vector<Entry>& queue = queues_[side]; !queue.empty(); queue.pop_back()) {
      const State& state = vertices_[queue.front().vertex];
      if (!state.locked && state.gain == queue.front().gain) return queue.front().vertex;
      std::pop_heap(queue.begin(), queue.end());
    }
    return std::nullopt;
  }

  void flip(Vertex vertex, bool queue_neighbours) {
    State& state = vertices_[vertex];
    cut_ -= state.gain;
    on_first_side_ = state.side == 0 ? on_first_side_ - 1 : on_first_side_ + 1;
    state = {state.bytes, -state.gain, static_cast<std::uint8_t>(1 - state.side), true};
    for (const auto& [to, bytes] : graph_.edges_of(vertex)) {
      vertices_[to].gain += vertices_[to].side == state.side ? -2 * bytes : 2 * bytes;
      if (queue_neighbours) enqueue(to);
    }
  }

  /// The sides may be off their sizes by a few vertices, so that a tight cluster can cross as a whole.
  std::optional<Vertex> next_move() {
    const std::size_t slack = 1 + std::min<std::size_t>(graph_.size() / 16, 3);
    const auto from_first = on_first_side_ + slack > first_size_ ? best_on(0) : std::nullopt;
    const auto from_second = on_first_side_ < first_size_ + slack ? best_on(1) : std::nullopt;
    if (!from_first || !from_second) return from_first ? from_first : from_second;
    const double lead = vertices_[*from_first].gain - vertices_[*from_second].gain;
    return lead > 0 || (lead == 0 && on_first_side_ > first_size_) ? from_first : from_second;
  }

  bool improve() {
    unlock();
    for (Vertex vertex = 0; vertex < graph_.size(); ++vertex) {
      const State& state = vertices_[vertex];
      if (state.gain > -state.bytes || state.bytes == 0) enqueue(vertex);
    }
    moves_.clear();
    std::size_t moves_to_keep = 0;
    double best_cut = cut_;
    while (moves_.size() < moves_to_keep + max_moves_without_gain) {
      const auto vertex = next_move();
      if (!vertex) break;
      flip(*vertex, /*queue_neighbours=*/true);
      moves_.push_back(*vertex);
      if (on_first_side_ == first_size_ && cut_ < best_cut - rounding_) {
        best_cut = cut_;
        moves_to_keep = moves_.size();
      }
    }
    for (; moves_.size() > moves_to_keep; moves_.pop_back()) flip(moves_.back(), /*queue_neighbours=*/false);
    return moves_to_keep > 0;
  }

  const TrafficGraph& graph_;
  std::size_t first_size_;
  bool pin_first_;
  std::vector<State> vertices_;
  std::array<std::vector<Entry>, 2> queues_;
  std::vector<Vertex> moves_;
  std::size_t on_first_side_ = 0;
  double cut_ = 0;
  double rounding_ = 0;
  std::uint32_t clock_ = 0;
};

std::vector<Vertex> picked(std::span<const Vertex> vertices, std::vector<Vertex> places) {
  for (Vertex& place : places) place = vertices[place];
  return places;
}

std::vector<Vertex> bisect(const TrafficGraph& graph, std::size_t first_size, bool pin_first,
                           std::size_t attempts) {
  Bisection bisection(graph, first_size, pin_first);
  std::vector<Vertex> best;
  double best_cut = 0;
  for (std::size_t attempt = 0; attempt < std::min<std::size_t>(attempts, graph.size()); ++attempt) {
    // A pinned side has only one seed.
    const std::size_t side = attempt == 1 || (!pin_first && attempt % 2 == 1) ? 0 : 1;
    constexpr std::size_t prime_stride = 7919;
    if (attempt == 0) {
      bisection.split_in_order();
    } else {
      bisection.grow_from(attempt * prime_stride % graph.size(), side);
    }
    bisection.refine();
    if (attempt > 0 && bisection.cut() >= best_cut) continue;
    best = bisection.order();
    best_cut = bisection.cut();
  }
  return best;
}

std::vector<Vertex> bisect_recursively(const TrafficGraph& graph, std::span<const std::size_t> sizes,
                                       bool pin_first, std::size_t attempts) {
  std::size_t first_parts = 1;
  std::size_t first_size = sizes.front();
  while (first_parts + 1 < sizes.size() && 2 * first_size + sizes[first_parts] < graph.size())
    first_size += sizes[first_parts++];
  std::vector<Vertex> order = bisect(graph, first_size, pin_first, attempts);
  const auto descend = [&](std::span<Vertex> half, std::span<const std::size_t> half_sizes, bool pin) {
    if (half_sizes.size() > 1)
      std::ranges::copy(picked(half, bisect_recursively(graph.among(half), half_sizes, pin, attempts)),
                        half.begin());
  };
  descend(std::span(order).first(first_size), sizes.first(first_parts), pin_first);
  descend(std::span(order).subspan(first_size), sizes.subspan(first_parts), false);
  return order;
}

/// Refines each pair of parts that share an edge, since recursive bisection fixes each cut before it knows
/// the later ones. Returns whether any cut became smaller.
bool refine_neighbours(const TrafficGraph& graph, std::span<const std::span<Vertex>> parts, bool pin_first) {
  std::vector<std::size_t> part_of(graph.size());
  for (std::size_t part = 0; part < parts.size(); ++part) {
    for (const Vertex vertex : parts[part]) part_of[vertex] = part;
  }
  std::set<std::pair<std::size_t, std::size_t>> touching;
  for (Vertex vertex = 0; vertex < graph.size(); ++vertex) {
    for (const TrafficGraph::Edge& edge : graph.edges_of(vertex)) {
      if (part_of[vertex] < part_of[edge.to]) touching.emplace(part_of[vertex], part_of[edge.to]);
    }
  }
  bool improved = false;
  for (const auto& [first, second] : touching) {
    std::vector<Vertex> both(parts[first].begin(), parts[first].end());
    both.insert(both.end(), parts[second].begin(), parts[second].end());
    const TrafficGraph pair = graph.among(both);
    Bisection bisection(pair, parts[first].size(), pin_first && first == 0);
    bisection.split_in_order();
    if (!bisection.refine()) continue;
    both = picked(both, bisection.order());
    std::ranges::copy(std::span(both).first(parts[first].size()), parts[first].begin());
    std::ranges::copy(std::span(both).last(parts[second].size()), parts[second].begin());
    improved = true;
  }
  return improved;
}

}  // namespace

std::vector<Vertex> partition_graph(const TrafficGraph& graph, std::span<const std::size_t> sizes,
                                    bool pin_first, std::size_t attempts) {
  std::vector<Vertex> order = bisect_recursively(graph, sizes, pin_first, attempts);
  std::vector<std::span<Vertex>> parts;
  std::span<Vertex> rest = order;
  for (const std::size_t size : sizes) {
    parts.push_back(rest.first(size));
    rest = rest.subspan(size);
  }
  std::size_t rounds_left = sizes.size() > 2 ? attempts / 4 : 0;
  while (rounds_left > 0 && refine_neighbours(graph, parts, pin_first)) --rounds_left;
  return order;
}

}  // namespace sadvise
