#pragma once

#include <span>
#include <vector>

#include "models/schedules/congestion.hpp"
#include "models/schedules/link_loads.hpp"
#include "models/schedules/schedule.hpp"

namespace sadvise {

/// A predicted time in seconds, by cause. The errors of its terms are added as if fully correlated, which is
/// the cautious case.
struct Price {
  /// What it would take with empty messages.
  Estimate startup;
  /// What the bytes add.
  Estimate transfer;

  Estimate total() const {
    return {startup.value + transfer.value, startup.uncertainty + transfer.uncertainty};
  }
};

/// The messages of one repeat of a phase, ordered by round.
Messages messages_of(const Phase& phase, Rank ranks);

/// Prices schedules on one placement by the LMO model (Lastovetsky and Rychkov, 2009), with shared links:
///
///     round = C_sender + L + C_receiver + M (t_sender + b + t_receiver)
///
/// Each term is that of the round's worst host, route or link, and t and b count all the messages that pass.
/// A shape is routed when it is first met; after that, any size of it costs a few multiplications.
/// It refers to the network and the background load, which must outlive it.
class Pricer {
 public:
  Pricer(const Network& network, const Placement& placement, BackgroundLoad background = {});

  Price price(const Schedule& schedule);
  /// One round, with sizes in bytes.
  Price price(const Messages& round);

  Rank ranks() const { return ranks_; }
  Rank nodes() const { return loads_.hosts().size(); }
  /// On the fullest node.
  Rank tasks_per_node() const { return fullest_node_.size(); }

 private:
  /// The price of a phase whose `bytes` is 1.
  struct Rate {
    Price price;
    /// What the busiest receivers get, over all rounds.
    double received = 0;
  };

  struct HostDelays {
    Estimate fixed_seconds;
    Estimate seconds_per_byte;
    /// Between two sends or two receives of one rank.
    Estimate gap_seconds;
  };

  /// The worst terms of a round so far.
  struct RoundMaxima;

  const Rate& rate_of(const Phase& phase);
  Rate route(const Phase& phase);
  Rate route_all_pairs(Sequencing sequencing);
  Rate route_round(std::span<const Message> round, Sequencing sequencing);
  Rate finish_round(const RoundMaxima& maxima, Sequencing sequencing);

  const Cluster& cluster_;
  Congestion congestion_;
  LinkLoads loads_;
  Rank ranks_;
  std::vector<HostDelays> delays_;
  std::vector<Rank> fullest_node_;
  std::vector<std::pair<Phase, Rate>> rates_;

  /// What a rank does in the current round.
  struct Activity {
    double sends = 0;
    double receives = 0;
    double sent = 0;
    double received = 0;
    double copied = 0;
  };
  std::vector<Activity> activity_;
};

}  // namespace sadvise
