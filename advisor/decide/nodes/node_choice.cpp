#include "advisor/decide/nodes/node_choice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "advisor/decide/margin.hpp"
#include "advisor/decide/nodes/node_search.hpp"
#include "advisor/decide/nodes/node_speed.hpp"
#include "advisor/decide/nodes/node_swaps.hpp"
#include "advisor/decide/nodes/prepared_network.hpp"
#include "advisor/decide/order/rank_order.hpp"
#include "models/core/plural.hpp"

namespace sadvise {
namespace {

constexpr std::size_t max_ranks = 1U << 22U;
/// Nodes whose times are within this factor count as equally fast, since repeated probes differ by nearly as
/// much.
constexpr double equal_speed_factor = 1.15;
/// The share by which a set's time is raised if it takes single nodes out of large free leaves, against one
/// that uses up small remainders. Chosen by judgement, to keep large blocks free for later jobs.
constexpr double fragmentation_penalty = 0.3;
/// Ordering costs more than pricing, so it goes to the most promising sets, up to about this many ranks in
/// all.
constexpr std::size_t ranks_worth_ordering = 512;
/// The work for trying other nodes on a fabric that is no tree, counted in links that the evaluator looks at.
/// It takes some tens of milliseconds.
constexpr std::size_t swapping_budget = 4'000'000;
constexpr std::size_t max_swaps = 200;

void check(const NodeQuery& query, std::size_t available) {
  if (query.nodes == 0 || query.tasks_per_node == 0) throw Error("cannot place a job without nodes or tasks");
  if (query.required.size() >= query.nodes) throw Error("cannot choose nodes for a job that has them all");
  if (query.nodes > available)
    throw Error(fmt::format("cannot place {}: there {} only {} to choose from", quantity(query.nodes, "node"),
                            available == 1 ? "is" : "are", available));
  if (query.tasks_per_node > max_ranks / query.nodes)
    throw Error(fmt::format("cannot place {} on each of {}: the limit is {} ranks",
                            quantity(query.tasks_per_node, "task"), quantity(query.nodes, "node"),
                            max_ranks));
  const auto* matrix = std::get_if<TrafficMatrix>(&query.traffic);
  if (matrix != nullptr && matrix->ranks != query.nodes * query.tasks_per_node) {
    throw Error(fmt::format("cannot place the traffic matrix: it has {}, but {} of {} {} {}",
                            quantity(matrix->ranks, "rank"), quantity(query.nodes, "node"),
                            quantity(query.tasks_per_node, "task"), query.nodes == 1 ? "makes" : "make",
                            query.nodes * query.tasks_per_node));
  }
}

std::vector<NodeId> unweighted_best_fit(const BestFit& best_fit, std::span<const NodeId> pool,
                                        std::size_t count) {
  std::vector<FreeNode> free;
  free.reserve(pool.size());
  for (const NodeId node : pool) free.push_back({node});
  return best_fit.choose(free, count);
}

double typical_message_bytes(const Traffic& traffic) {
  if (const auto* pattern = std::get_if<PatternTraffic>(&traffic)) return static_cast<double>(pattern->bytes);
  const auto& transfers = std::get<TrafficMatrix>(traffic).transfers;
  return transfers.empty() ? 0 : std::ranges::max(transfers, {}, &Transfer::bytes).bytes;
}

class NodeChooser {
 public:
  NodeChooser(const PreparedNetwork& prepared, const NodeQuery& query)
      : network_(prepared.network),
        cluster_(network_.cluster),
        query_(query),
        candidates_(query.candidates),
        tree_(prepared.tree),
        best_fit_(prepared.best_fit),
        residuals_(prepared.residuals) {
    if (!std::ranges::is_sorted(candidates_)) std::ranges::sort(candidates_);
    candidates_.erase(std::unique(candidates_.begin(), candidates_.end()), candidates_.end());
    check(query, candidates_.size() + query.required.size());
    free_ = tree_.count_below(cluster_, candidates_);
  }

  NodeChoice choose() const {
    std::vector<ScoredPlacement> placements;
    for (const std::vector<NodeId>& nodes : node_sets()) placements.push_back(evaluate(nodes));
    placements.front().priced.seconds.uncertainty += load_uncertainty(placements.front());
    const ScoredPlacement baseline = placements.front();
    if (!network_.routes_as_tree()) add_swapped(placements);

    if (query_.reorder) {
      std::vector<ScoredPlacement*> promising;
      promising.reserve(placements.size());
      for (ScoredPlacement& scored : placements) promising.push_back(&scored);
      std::ranges::stable_sort(promising, {},
                               [&](const ScoredPlacement* scored) { return score(*scored, baseline); });
      promising.resize(
          std::min(promising.size(),
                   std::max<std::size_t>(1, ranks_worth_ordering / baseline.priced.placement.ranks())));
      for (ScoredPlacement* scored : promising) reorder(*scored);
    }

    const ScoredPlacement* best = &placements.front();
    for (const ScoredPlacement& scored : placements) {
      if (scored.priced.seconds.value > baseline.priced.seconds.value) continue;
      if (score(scored, baseline) * min_speedup_to_change < score(*best, baseline)) best = &scored;
    }
    const bool avoids_suspects = best->suspects == 0 && baseline.suspects > 0;
    return {best->priced, baseline.priced,
            avoids_suspects || is_clear_gain(baseline.priced.seconds, best->priced.seconds)};
  }

 private:
  struct ScoredPlacement {
    PricedPlacement priced;
    double slowdown = 1;
    std::ptrdiff_t suspects = 0;
    double fragmentation = 0;

    void set_seconds(const Estimate& on_network) {
      priced.seconds = {on_network.value * slowdown, on_network.uncertainty * slowdown};
    }
  };

  /// Lower is better. A set with fewer suspects than the baseline gets no penalty for fragmentation, and a
  /// bonus that lets it win at an equal time.
  static double score(const ScoredPlacement& scored, const ScoredPlacement& baseline) {
    const double seconds = scored.priced.seconds.value;
    if (scored.suspects < baseline.suspects) return seconds / (min_speedup_to_change * min_speedup_to_change);
    return seconds *
           (1 + fragmentation_penalty * std::max(0.0, scored.fragmentation - baseline.fragmentation));
  }

  bool is_suspect(NodeId node) const { return cluster_.nodes()[node].verdict == Verdict::suspect; }
  std::size_t open_places() const { return query_.nodes - query_.required.size(); }

  /// The pools of nodes to search in. A job runs at the speed of its slowest node, so each pool is a limit on
  /// slowness: first the fastest nodes that suffice, then all that are not suspect.
  std::vector<std::vector<NodeId>> pools() const {
    std::vector<NodeId> trusted = candidates_;
    std::erase_if(trusted, [&](NodeId node) { return is_suspect(node); });
    if (trusted.size() < open_places()) trusted = candidates_;

    const double bytes = typical_message_bytes(query_.traffic);
    std::vector<double> seconds;
    seconds.reserve(trusted.size());
    for (const NodeId node : trusted)
      seconds.push_back(node_seconds(cluster_, node, bytes) * residuals_[node]);
    std::vector<double> ranked = seconds;
    const auto last_needed = ranked.begin() + static_cast<std::ptrdiff_t>(open_places()) - 1;
    std::ranges::nth_element(ranked, last_needed);
    std::vector<NodeId> fast;
    for (std::size_t index = 0; index < trusted.size(); ++index) {
      if (seconds[index] <= *last_needed * equal_speed_factor) fast.push_back(trusted[index]);
    }
    if (fast.size() == trusted.size()) return {fast};
    return {fast, trusted};
  }

  /// Distinct sets, the baseline first.
  std::vector<std::vector<NodeId>> node_sets() const {
    std::vector<std::vector<NodeId>> sets;
    const auto add = [&](std::vector<NodeId> nodes) {
      if (nodes.empty()) return;
      nodes = with_required(std::move(nodes));
      if (std::ranges::find(sets, nodes) == sets.end() && (sets.empty() || reaches_required(nodes)))
        sets.push_back(std::move(nodes));
    };
    add(query_.baseline.empty() ? unweighted_best_fit(best_fit_, candidates_, open_places())
                                : query_.baseline);
    if (sets.empty())
      throw Error(fmt::format("cannot place {} nodes: no switch joins that many of the {} to choose from",
                              query_.nodes, candidates_.size()));

    std::vector<double> other_flows(query_.background.begin(), query_.background.end());
    if (query_.tasks_per_node > 1) {
      for (double& flows : other_flows) flows /= static_cast<double>(query_.tasks_per_node);
    }
    for (const std::vector<NodeId>& pool : pools()) {
      if (pool.size() < candidates_.size() || !query_.baseline.empty())
        add(unweighted_best_fit(best_fit_, pool, open_places()));
      std::ranges::for_each(propose_node_sets(cluster_, tree_, pool, open_places(), other_flows), add);
      if (!query_.required.empty()) add(nearest_to_required(pool, sets.front()));
    }
    return sets;
  }

  /// The other proposals do not know where the required nodes are. This one fills their leaves first, and
  /// then the baseline's.
  std::vector<NodeId> nearest_to_required(std::vector<NodeId> pool, std::span<const NodeId> baseline) const {
    for (const std::span<const NodeId> preferred : {baseline, std::span(query_.required)}) {
      const std::vector<std::size_t> below = tree_.count_below(cluster_, preferred);
      std::stable_partition(pool.begin(), pool.end(),
                            [&](NodeId node) { return below[cluster_.leaf_of(node)] > 0; });
    }
    pool.resize(open_places());
    return pool;
  }

  /// Improves the best set so far by swapping nodes, and adds the result.
  void add_swapped(std::vector<ScoredPlacement>& placements) const {
    const ScoredPlacement baseline = placements.front();
    const auto score_of = [&](const ScoredPlacement& scored) { return score(scored, baseline); };
    const std::vector<NodeId> best =
        std::ranges::min_element(placements, {}, score_of)->priced.placement.nodes();
    Route route;
    network_.append_route(best.front(), best.back(), route);
    const std::size_t ranks = baseline.priced.placement.ranks();
    const auto* matrix = std::get_if<TrafficMatrix>(&query_.traffic);
    const std::size_t messages = matrix != nullptr ? matrix->transfers.size() : ranks * std::bit_width(ranks);
    const std::size_t trials = static_cast<std::size_t>(query_.search_effort * swapping_budget) /
                               (cluster_.links().size() + messages * (1 + route.size()));
    if (trials < 2) return;

    std::vector<NodeId> open;
    std::ranges::copy_if(best, std::back_inserter(open), [&](NodeId node) {
      return std::ranges::find(query_.required, node) == query_.required.end();
    });
    const auto cost_of = [&](const std::vector<NodeId>& nodes) {
      return score_of(evaluate(with_required(nodes)));
    };
    placements.push_back(evaluate(with_required(
        improve_by_swaps(cluster_, pools().back(), open, std::min(trials, max_swaps), cost_of))));
  }

  /// With the required nodes, in table order.
  std::vector<NodeId> with_required(std::vector<NodeId> nodes) const {
    if (nodes.size() < query_.nodes)
      nodes.insert(nodes.end(), query_.required.begin(), query_.required.end());
    std::ranges::sort(nodes);
    return nodes;
  }

  /// A proposal's nodes can reach each other, but on a fabric of separate trees they may not reach the
  /// required nodes.
  bool reaches_required(std::span<const NodeId> nodes) const {
    Route route;
    return query_.required.empty() || std::ranges::all_of(nodes, [&](NodeId node) {
             return network_.append_route(query_.required.front(), node, route);
           });
  }

  /// How much taking `nodes` breaks up free leaves: the decrease in the sum of the squares of the leaves'
  /// free counts. It is scaled from 0, for small remainders that no large job could use, to 1, for single
  /// nodes out of the largest free leaves.
  double fragmentation_of(std::span<const NodeId> nodes) const {
    const std::vector<std::size_t> taken = tree_.count_below(cluster_, nodes);
    double decrease = 0;
    double largest = 1;
    for (SwitchId id = 0; id < free_.size(); ++id) {
      if (tree_.level[id] > 0) continue;
      const std::size_t left = free_[id] - std::min(free_[id], taken[id]);
      decrease += static_cast<double>(free_[id] * free_[id] - left * left);
      largest = std::max(largest, static_cast<double>(free_[id]));
    }
    return decrease / (2 * largest * static_cast<double>(nodes.size()));
  }

  ScoredPlacement evaluate(std::span<const NodeId> nodes) const {
    ScoredPlacement scored{
        .suspects = std::ranges::count_if(nodes, [&](NodeId node) { return is_suspect(node); }),
        .fragmentation = fragmentation_of(nodes)};
    for (const NodeId node : nodes) scored.slowdown = std::max(scored.slowdown, residuals_[node]);
    scored.priced.placement = Placement::blocks(nodes, query_.tasks_per_node);
    scored.set_seconds(predict_seconds(network_, scored.priced.placement, query_.traffic, query_.background));
    return scored;
  }

  /// The standard error, in seconds, that the load of other jobs adds, since that load is only an expected
  /// number of flows. It is the time that the set would gain if each link had one standard deviation fewer
  /// flows, taking their number as Poisson. The wormhole model already includes that randomness, so there
  /// only the mean is uncertain, and is halved.
  double load_uncertainty(const ScoredPlacement& scored) const {
    if (query_.background.empty()) return 0;
    std::vector<double> fewer(query_.background.begin(), query_.background.end());
    const bool queues = network_.choice.congestion == CongestionModel::wormhole;
    for (double& flows : fewer) {
      if (flows > 0) flows = queues ? flows / 2 : std::max(0.0, flows - std::sqrt(flows));
    }
    const Estimate with_less_load = predict_seconds(network_, scored.priced.placement, query_.traffic, fewer);
    return scored.priced.seconds.value - with_less_load.value * scored.slowdown;
  }

  void reorder(ScoredPlacement& scored) const {
    RankOrder order =
        choose_order(network_, {scored.priced.placement, query_.traffic, *query_.reorder, query_.background});
    scored.priced.placement = std::move(order.advised.placement);
    scored.set_seconds(order.advised.seconds);
  }

  const Network& network_;
  const Cluster& cluster_;
  const NodeQuery& query_;
  std::vector<NodeId> candidates_;
  const SwitchTree& tree_;
  const BestFit& best_fit_;
  const std::vector<double>& residuals_;
  std::vector<std::size_t> free_;
};

}  // namespace

NodeChoice choose_nodes(const PreparedNetwork& prepared, const NodeQuery& query) {
  return NodeChooser(prepared, query).choose();
}

NodeChoice choose_nodes(const Network& network, const NodeQuery& query) {
  return choose_nodes(PreparedNetwork(network), query);
}

}  // namespace sadvise
