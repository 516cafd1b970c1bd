#include "advisor/decide/order/rank_order.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "advisor/decide/algorithms/call_rules.hpp"
#include "advisor/decide/margin.hpp"
#include "advisor/decide/order/order_search.hpp"
#include "advisor/decide/order/profile_cost.hpp"
#include "models/core/plural.hpp"

namespace sadvise {
namespace {

/// The predicted time with hints over that without them; 1 if the step gets none.
double share_after_hints(const Network& network, const Placement& placement, const OrderQuery& query) {
  const auto* traffic = std::get_if<PatternTraffic>(&query.traffic);
  if (query.calibration == nullptr || traffic == nullptr || placement.ranks() < 2) return 1;
  const auto collective = find_named<Collective>(name_of(traffic->pattern));
  if (!collective) return 1;
  CallPricer pricer(network, placement);
  AlgorithmComparison comparison(pricer, *query.calibration, mpi_library(query.library), *collective,
                                 preload_options(*collective, pricer));
  return expected_call(comparison, query.level, traffic->bytes).seconds /
         comparison.forecast({}, traffic->bytes).seconds;
}

/// The first of the query's possible patterns that would be slower in `order` than in Slurm's.
std::optional<Pattern> pattern_slowed_by(const Network& network, const Placement& order,
                                         const OrderQuery& query) {
  for (const Pattern pattern : query.possible_patterns) {
    const auto seconds_in = [&](const Placement& placement) {
      return predict_seconds(network, placement,
                             PatternTraffic{.pattern = pattern, .library = &mpi_library(query.library)},
                             query.background)
          .value;
    };
    if (seconds_in(order) > min_speedup_to_change * seconds_in(query.placement)) return pattern;
  }
  return std::nullopt;
}

std::vector<Placement> proposals_for(const Network& network, const std::vector<NodeId>& nodes,
                                     const OrderQuery& query) {
  const SwitchTree tree(network.cluster);
  std::vector<Placement> orders;
  for (const Traffic& traffic :
       query.profile != nullptr ? main_traffic(*query.profile) : std::vector{query.traffic}) {
    std::ranges::move(propose_orders(network.cluster, tree, nodes, query.placement.ranks() / nodes.size(),
                                     traffic, query.level),
                      std::back_inserter(orders));
  }
  return orders;
}

}  // namespace

RankOrder choose_order(const Network& network, const OrderQuery& query) {
  const auto* matrix =
      query.profile != nullptr ? &query.profile->traffic : std::get_if<TrafficMatrix>(&query.traffic);
  if (matrix != nullptr && matrix->ranks != query.placement.ranks())
    throw Error(fmt::format("cannot order {} by a traffic matrix of {}",
                            quantity(query.placement.ranks(), "rank"), matrix->ranks));
  const auto priced = [&](const Placement& placement) {
    if (query.profile != nullptr)
      return PricedPlacement{placement, profile_seconds(network, placement, query)};
    const Estimate seconds = predict_seconds(network, placement, query.traffic, query.background);
    const double share = share_after_hints(network, placement, query);
    return PricedPlacement{placement, {seconds.value * share, seconds.uncertainty * share}};
  };
  const PricedPlacement baseline = priced(query.placement);
  const std::vector<NodeId> nodes = query.placement.nodes();
  if (nodes.size() < 2) return {{ReasonCode::one_node, "the step runs on one node"}, baseline, baseline};
  const std::size_t tasks_per_node = query.placement.ranks() / nodes.size();
  if (query.placement != Placement::blocks(nodes, tasks_per_node))
    return {{ReasonCode::uneven_layout, "the ranks are not in equal blocks, one a node"}, baseline, baseline};

  // An order made for a traffic matrix is also accepted at an equal time: where adapters set the time, it
  // still takes load off the shared links.
  const double to_beat = matrix != nullptr && query.profile == nullptr ? 1 + 1e-9 : 1 / min_speedup_to_change;
  PricedPlacement best = baseline;
  std::optional<Pattern> slowed;
  std::vector<Placement> seen{query.placement};
  for (const Placement& order : proposals_for(network, nodes, query)) {
    if (std::ranges::find(seen, order) != seen.end()) continue;
    seen.push_back(order);
    PricedPlacement proposal = priced(order);
    if (proposal.seconds.value >= best.seconds.value * to_beat) continue;
    if (const auto pattern = pattern_slowed_by(network, order, query)) {
      if (is_clear_gain(baseline.seconds, proposal.seconds)) slowed = pattern;
      continue;
    }
    proposal.seconds.value = std::min(proposal.seconds.value, best.seconds.value);  // a tie, but for rounding
    best = std::move(proposal);
  }
  if (!is_clear_gain(baseline.seconds, best.seconds)) {
    if (!slowed)
      return {{ReasonCode::no_clear_gain, "no other order clearly beats Slurm's own"}, baseline, best};
    return {{ReasonCode::may_slow, fmt::format("the best order would slow {}, which the program may use; "
                                               "--advise=pattern=P says what it mostly does",
                                               name_of(*slowed))},
            baseline,
            best};
  }
  const char* const what = query.profile != nullptr ? "of the traffic in its last profile" : "traffic";
  return {{ReasonCode::reordered, fmt::format("another order keeps more {} off the busiest links", what)},
          baseline,
          best,
          true};
}

}  // namespace sadvise
