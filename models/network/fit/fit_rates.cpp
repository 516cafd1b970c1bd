#include "models/network/fit/fit_rates.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "models/statistics/sample.hpp"

// A transfer runs at the rate of its slowest link. So each one shows that all its links are at least that
// fast, and those never seen to be faster are its possible bottlenecks. A cable gets the measured rate when
// no other cable explains the same transfers better.

namespace sadvise {
namespace {

/// Framing, bursts and the protocol's own messages bias a rate by about this share, however often it is
/// timed. Chosen by judgement.
constexpr double min_rate_uncertainty = 0.02;

struct TimedTransfer {
  /// Seconds per byte of the whole transfer, without the hosts' part.
  Estimate cost;
  std::map<CableId, double> share_of_cable;
  std::set<CableId> possible_bottlenecks;
  bool explained = false;
};

/// Two slow hosts may work at the same time. Subtracting both would then leave too little for the network.
double host_cost(const Cluster& cluster, NodeId from, NodeId to) {
  return std::max(cluster.nodes()[from].seconds_per_byte.value, cluster.nodes()[to].seconds_per_byte.value);
}

/// Whether this direction's cost is the one to use for a pair. The slower direction is used if it is clearly
/// slower. Otherwise the difference is noise, and the faster is used.
bool represents_pair(double cost, double other_way) {
  return cost > other_way * same_cost_factor || (cost < other_way && cost * same_cost_factor >= other_way);
}

class RateFit {
 public:
  RateFit(Network& network, const SurveyIndex& survey)
      : network_(network), cluster_(network.cluster), survey_(survey) {}

  RateEvidence run() {
    add_round_trips();
    if (transfers_.empty()) return {};
    find_possible_bottlenecks();
    rule_out_uplinks_of_normal_transfers();
    assign_bottleneck_rates(/*access=*/true);

    // The rate that a crossing should reach follows from its nodes' rates, so those are fitted first.
    add_crossings();
    find_possible_bottlenecks();
    assign_bottleneck_rates(/*access=*/false);

    for (const auto& [cable, ceiling] : ceilings_) {
      const Figure& older = cluster_.links()[upward_link(cable)].seconds_per_byte;
      if (older.measured() && older.value > ceiling * same_cost_factor)
        set(cable, {ceiling, ceiling, Source::borrowed});
    }
    return {std::move(ceilings_), std::move(bottlenecks_)};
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

  void add(TimedTransfer transfer) {
    for (const auto& [cable, share] : transfer.share_of_cable) {
      double& ceiling = ceilings_.try_emplace(cable, transfer.cost.value / share).first->second;
      ceiling = std::min(ceiling, transfer.cost.value / share);
    }
    transfers_.push_back(std::move(transfer));
  }

  void add_round_trips() {
    for (const auto& [nodes, timed] : survey_.round_trips) {
      const double whole = timed.seconds_per_byte();
      const auto back = survey_.round_trips.find({nodes[1], nodes[0]});
      if (back != survey_.round_trips.end() && represents_pair(back->second.seconds_per_byte(), whole))
        continue;
      // Keeps the network's cost positive when the hosts' costs are overestimated. Chosen by judgement.
      constexpr double min_network_share = 0.1;
      TimedTransfer transfer{
          {std::max(whole - host_cost(cluster_, nodes[0], nodes[1]), min_network_share * whole),
           timed.uncertainty.loaded_seconds / timed.bytes}};
      for (const auto& [link, share] : network_.route(nodes[0], nodes[1])) {
        transfer.share_of_cable[cable_of(link)] += share;
      }
      add(std::move(transfer));
    }
  }

  void add_crossings() {
    for (const auto& [nodes, timed] : survey_.crossings) {
      TimedTransfer transfer{{timed.seconds_per_byte(), timed.uncertainty.loaded_seconds / timed.bytes}};
      double unhindered_bytes_per_second = 0;
      for (std::size_t sender = 0; sender + 1 < nodes.size(); sender += 2) {
        double slowest_access = 0;
        for (const auto& [link, share] : network_.route(nodes[sender], nodes[sender + 1])) {
          const CableId cable = cable_of(link);
          if (!is_access(cable)) {
            transfer.share_of_cable[cable] += 2 * share / static_cast<double>(nodes.size());
          } else if (figure_of(cable).measured()) {
            slowest_access = std::max(slowest_access, share * figure_of(cable).value);
          } else {
            slowest_access = std::max(slowest_access, share * median_access_cost_);
          }
        }
        unhindered_bytes_per_second +=
            1 / (slowest_access + host_cost(cluster_, nodes[sender], nodes[sender + 1]));
      }
      transfer.explained = transfer.cost.value * unhindered_bytes_per_second <= same_cost_factor;
      add(std::move(transfer));
    }
  }

  void find_possible_bottlenecks() {
    for (TimedTransfer& transfer : transfers_) {
      transfer.possible_bottlenecks.clear();
      for (const auto& [cable, share] : transfer.share_of_cable) {
        if (transfer.cost.value / share <= ceilings_.at(cable) * same_cost_factor)
          transfer.possible_bottlenecks.insert(cable);
      }
    }
  }

  /// A pair that reaches the median rate of an adapter was limited by its adapters, and not by an uplink.
  void rule_out_uplinks_of_normal_transfers() {
    std::vector<double> costs;
    for (const Node& node : cluster_.nodes()) {
      const CableId cable = cable_of(node.uplinks.front());
      if (figure_of(cable).measured()) costs.push_back(figure_of(cable).value);
      if (ceilings_.contains(cable)) costs.push_back(ceilings_.at(cable));
    }
    median_access_cost_ = median(costs);
    for (TimedTransfer& transfer : transfers_) {
      if (transfer.cost.value > median_access_cost_ * same_cost_factor) continue;
      std::erase_if(transfer.possible_bottlenecks, [&](CableId cable) { return !is_access(cable); });
      transfer.explained = true;
    }
  }

  /// How well earlier surveys support this cable as the bottleneck: 2 if it was this slow, 0 if it was
  /// faster, 1 if it was not measured.
  int earlier_evidence(CableId cable) const {
    if (!figure_of(cable).measured()) return 1;
    return figure_of(cable).value * same_cost_factor >= ceilings_.at(cable) ? 2 : 0;
  }

  using TransfersByCable = std::map<CableId, std::vector<TimedTransfer*>>;

  struct Bottleneck {
    Figure cost;
    std::vector<CableId> rivals;
  };

  /// The cable's seconds per byte, unless another cable is a likelier bottleneck of the same transfers.
  std::optional<Bottleneck> rate_if_bottleneck(CableId cable, const TransfersByCable& by_cable) const {
    const std::vector<TimedTransfer*>& own = by_cable.at(cable);
    std::set<CableId> alternatives = own.front()->possible_bottlenecks;
    alternatives.erase(cable);
    std::vector<double> costs;
    double noise = 0;
    for (const TimedTransfer* transfer : own) {
      std::erase_if(alternatives, [&](CableId alternative) {
        return !transfer->possible_bottlenecks.contains(alternative);
      });
      costs.push_back(transfer->cost.value / transfer->share_of_cable.at(cable));
      noise += transfer->cost.uncertainty / static_cast<double>(own.size());
    }
    Estimate cost = mean(costs);
    noise /= std::sqrt(static_cast<double>(own.size()));
    // A disturbance can only make a probe's transfer longer, so the fastest is used. The errors of an
    // imported file are unknown, so there the mean stays.
    if (survey_.source == Source::probed) {
      cost.value = std::ranges::min(costs);
      // Nothing is averaged, so the uncertainty is the lowest upper bound that any one transfer gives.
      noise = std::numeric_limits<double>::infinity();
      for (const TimedTransfer* transfer : own) {
        const double highest =
            (transfer->cost.value + transfer->cost.uncertainty) / transfer->share_of_cable.at(cable);
        noise = std::min(noise, highest - cost.value);
      }
    }
    cost.uncertainty = std::max({cost.uncertainty, noise, min_rate_uncertainty * cost.value});
    if (is_access(cable) && cost.value <= median_access_cost_ * same_cost_factor)
      return Bottleneck{survey_.figure(cost)};

    const auto evidence_for = [&](CableId each) {
      return std::pair(by_cable.at(each).size(), earlier_evidence(each));
    };
    std::vector<CableId> rivals;
    for (const CableId alternative : alternatives) {
      if (evidence_for(alternative) > evidence_for(cable)) return std::nullopt;
      if (evidence_for(alternative) == evidence_for(cable)) rivals.push_back(alternative);
    }
    // Any of them could be the slow one. All get the slow figure, which is right for their routes, with an
    // uncertainty that reaches to the median.
    if (!rivals.empty() && is_access(cable)) cost.uncertainty = cost.value - median_access_cost_;
    return Bottleneck{survey_.figure(cost), std::move(rivals)};
  }

  void assign_bottleneck_rates(bool access) {
    TransfersByCable by_cable;
    for (TimedTransfer& transfer : transfers_) {
      if (!access && transfer.explained) continue;
      for (const CableId cable : transfer.possible_bottlenecks) by_cable[cable].push_back(&transfer);
    }
    std::map<CableId, Bottleneck> found;
    for (const auto& [cable, transfers] : by_cable) {
      if (is_access(cable) != access) continue;
      if (auto bottleneck = rate_if_bottleneck(cable, by_cable)) found.emplace(cable, std::move(*bottleneck));
    }
    for (auto& [cable, bottleneck] : found) {
      set(cable, bottleneck.cost);
      bottlenecks_[cable] = std::move(bottleneck.rivals);
      for (TimedTransfer* transfer : by_cable.at(cable)) transfer->explained = true;
    }
  }

  const Network& network_;
  Cluster& cluster_;
  const SurveyIndex& survey_;
  std::vector<TimedTransfer> transfers_;
  CostCeilings ceilings_;
  std::map<CableId, std::vector<CableId>> bottlenecks_;
  double median_access_cost_ = 0;
};

}  // namespace

RateEvidence fit_link_rates(Network& network, const SurveyIndex& survey) {
  return RateFit(network, survey).run();
}

Figure access_cost(const Cluster& cluster, NodeId node) {
  const std::vector<LinkId>& uplinks = cluster.nodes()[node].uplinks;
  double bytes_per_second = 0;
  for (const LinkId link : uplinks) bytes_per_second += 1 / cluster.links()[link].seconds_per_byte.value;
  Figure cost = cluster.links()[uplinks.front()].seconds_per_byte;
  cost.uncertainty /= cost.value * bytes_per_second;
  cost.value = 1 / bytes_per_second;
  return cost;
}

}  // namespace sadvise
