#include "models/network/fit/fit_rates.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "models/statistics/sample.hpp"

// A transfer runs at the pace of its slowest link. So each one proves all its links at least that fast, and
// the links that were never seen to be faster are its suspects. A cable gets the blame when it is the only
// suspect that all the transfers which it is suspected of have in common.

namespace sadvise {
namespace {

using CableId = std::uint32_t;

/// Framing, bursts and the protocol's own messages bias a rate by about this much, however often it is timed.
constexpr double least_rate_uncertainty = 0.02;

struct Trial {
  /// Per byte of the whole transfer, without the hosts' part.
  Estimate cost;
  std::map<CableId, double> share_of_cable;
  std::set<CableId> suspects;
  bool explained = false;
};

double host_cost(const Cluster& cluster, NodeId from, NodeId to) {
  return cluster.nodes()[from].seconds_per_byte.value + cluster.nodes()[to].seconds_per_byte.value;
}

/// Of a pair's two directions, the slower counts if it is clearly slower; otherwise it is only the noisier.
bool speaks_for_pair(double cost, double other_way) {
  return cost > other_way * same_cost_factor || (cost < other_way && cost * same_cost_factor >= other_way);
}

class RateFit {
 public:
  RateFit(Network& network, const SurveyIndex& survey)
      : network_(network), cluster_(network.cluster), survey_(survey) {}

  CostCeilings run() {
    add_round_trips();
    if (trials_.empty()) return {};
    find_suspects();
    spare_uplinks_at_the_usual_pace();
    blame(/*access=*/true);

    // What a crossing should reach follows from its nodes' rates, so these come second.
    add_crossings();
    find_suspects();
    blame(/*access=*/false);

    for (const auto& [cable, ceiling] : ceilings_) {
      const Figure& older = cluster_.links()[upward_link(cable)].seconds_per_byte;
      if (older.measured() && older.value > ceiling * same_cost_factor)
        set(cable, {ceiling, ceiling, Source::borrowed});
    }
    return ceilings_;
  }

 private:
  bool is_access(CableId cable) const { return cluster_.links()[upward_link(cable)].is_access(); }
  const Figure& figure_of(CableId cable) const {
    return cluster_.links()[upward_link(cable)].seconds_per_byte;
  }

  void set(CableId cable, const Figure& figure) {
    cluster_.link(upward_link(cable)).seconds_per_byte = figure;
    cluster_.link(reverse_of(upward_link(cable))).seconds_per_byte = figure;
  }

  void add(Trial trial) {
    for (const auto& [cable, share] : trial.share_of_cable) {
      double& ceiling = ceilings_.try_emplace(cable, trial.cost.value / share).first->second;
      ceiling = std::min(ceiling, trial.cost.value / share);
    }
    trials_.push_back(std::move(trial));
  }

  void add_round_trips() {
    for (const auto& [nodes, timed] : survey_.round_trips) {
      const double whole = timed.seconds_per_byte();
      const auto back = survey_.round_trips.find({nodes[1], nodes[0]});
      if (back != survey_.round_trips.end() && speaks_for_pair(back->second.seconds_per_byte(), whole))
        continue;
      constexpr double least_network_share = 0.1;
      Trial trial{{std::max(whole - host_cost(cluster_, nodes[0], nodes[1]), least_network_share * whole),
                   timed.uncertainty.loaded_seconds / timed.bytes}};
      for (const auto& [link, share] : network_.route(nodes[0], nodes[1])) {
        trial.share_of_cable[cable_of(link)] += share;
      }
      add(std::move(trial));
    }
  }

  void add_crossings() {
    for (const auto& [nodes, timed] : survey_.crossings) {
      Trial trial{{timed.seconds_per_byte(), timed.uncertainty.loaded_seconds / timed.bytes}};
      double unhindered_bytes_per_second = 0;
      for (std::size_t sender = 0; sender + 1 < nodes.size(); sender += 2) {
        double slowest_access = 0;
        for (const auto& [link, share] : network_.route(nodes[sender], nodes[sender + 1])) {
          const CableId cable = cable_of(link);
          if (!is_access(cable)) {
            trial.share_of_cable[cable] += 2 * share / static_cast<double>(nodes.size());
          } else if (figure_of(cable).measured()) {
            slowest_access = std::max(slowest_access, share * figure_of(cable).value);
          } else {
            slowest_access = std::max(slowest_access, share * usual_access_cost_);
          }
        }
        unhindered_bytes_per_second +=
            1 / (slowest_access + host_cost(cluster_, nodes[sender], nodes[sender + 1]));
      }
      trial.explained = trial.cost.value * unhindered_bytes_per_second <= same_cost_factor;
      add(std::move(trial));
    }
  }

  void find_suspects() {
    for (Trial& trial : trials_) {
      trial.suspects.clear();
      for (const auto& [cable, share] : trial.share_of_cable) {
        if (trial.cost.value / share <= ceilings_.at(cable) * same_cost_factor) trial.suspects.insert(cable);
      }
    }
  }

  /// A pair that runs at the usual pace of an adapter says nothing against the uplinks on its way.
  void spare_uplinks_at_the_usual_pace() {
    std::vector<double> costs;
    for (const Node& node : cluster_.nodes()) {
      const CableId cable = cable_of(node.uplinks.front());
      if (figure_of(cable).measured()) costs.push_back(figure_of(cable).value);
      if (ceilings_.contains(cable)) costs.push_back(ceilings_.at(cable));
    }
    usual_access_cost_ = median(costs);
    for (Trial& trial : trials_) {
      if (trial.cost.value > usual_access_cost_ * same_cost_factor) continue;
      std::erase_if(trial.suspects, [&](CableId cable) { return !is_access(cable); });
      trial.explained = true;
    }
  }

  /// What an earlier survey says for a cable's guilt: 2 if it was this slow, 0 if faster, 1 if there was
  /// none.
  int record_of(CableId cable) const {
    if (!figure_of(cable).measured()) return 1;
    return figure_of(cable).value * same_cost_factor >= ceilings_.at(cable) ? 2 : 0;
  }

  using Cases = std::map<CableId, std::vector<Trial*>>;

  /// The cable's figure if it is to blame for the transfers that it is suspected of.
  std::optional<Figure> judge(CableId cable, const Cases& cases) const {
    const std::vector<Trial*>& own = cases.at(cable);
    std::set<CableId> rivals = own.front()->suspects;
    rivals.erase(cable);
    std::vector<double> costs;
    double noise = 0;
    for (const Trial* trial : own) {
      std::erase_if(rivals, [&](CableId rival) { return !trial->suspects.contains(rival); });
      costs.push_back(trial->cost.value / trial->share_of_cable.at(cable));
      noise += trial->cost.uncertainty / static_cast<double>(own.size());
    }
    Estimate cost = mean(costs);
    noise /= std::sqrt(static_cast<double>(own.size()));
    // Whatever disturbs the probe only makes a transfer longer. Of a file's errors nothing is known.
    if (survey_.source == Source::probed) {
      cost.value = std::ranges::min(costs);
      // Nothing is averaged, so the figure is only as sure as the best of the transfers makes it.
      noise = std::numeric_limits<double>::infinity();
      for (const Trial* trial : own) {
        const double highest =
            (trial->cost.value + trial->cost.uncertainty) / trial->share_of_cable.at(cable);
        noise = std::min(noise, highest - cost.value);
      }
    }
    cost.uncertainty = std::max({cost.uncertainty, noise, least_rate_uncertainty * cost.value});
    if (is_access(cable) && cost.value <= usual_access_cost_ * same_cost_factor) return survey_.figure(cost);

    const auto standing = [&](CableId each) { return std::pair(cases.at(each).size(), record_of(each)); };
    for (const CableId rival : rivals) {
      if (standing(rival) > standing(cable)) return std::nullopt;
      // Either could be the slow one. Both get the figure, which is right for their routes, and the doubt.
      if (standing(rival) == standing(cable) && is_access(cable))
        cost.uncertainty = cost.value - usual_access_cost_;
    }
    return survey_.figure(cost);
  }

  void blame(bool access) {
    Cases cases;
    for (Trial& trial : trials_) {
      if (!access && trial.explained) continue;
      for (const CableId cable : trial.suspects) cases[cable].push_back(&trial);
    }
    std::map<CableId, Figure> blamed;
    for (const auto& [cable, trials] : cases) {
      if (is_access(cable) != access) continue;
      if (const auto figure = judge(cable, cases)) blamed.emplace(cable, *figure);
    }
    for (const auto& [cable, figure] : blamed) {
      set(cable, figure);
      for (Trial* trial : cases.at(cable)) trial->explained = true;
    }
  }

  const Network& network_;
  Cluster& cluster_;
  const SurveyIndex& survey_;
  std::vector<Trial> trials_;
  CostCeilings ceilings_;
  double usual_access_cost_ = 0;
};

}  // namespace

CostCeilings fit_link_rates(Network& network, const SurveyIndex& survey) {
  return RateFit(network, survey).run();
}

}  // namespace sadvise
