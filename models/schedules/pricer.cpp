#include "models/schedules/pricer.hpp"

#include <algorithm>
#include <utility>

#include "models/schedules/shapes.hpp"

namespace sadvise {
namespace {

// What happens inside a node is not probed. These were chosen by judgement, as the orders of magnitude of one
// server core.
constexpr Estimate shared_memory_latency_seconds{0.4e-6, 0.2e-6};
constexpr Estimate copy_seconds_per_byte{1 / 8e9, 0.5 / 8e9};
constexpr Estimate combine_seconds_per_byte{1 / 5e9, 0.5 / 5e9};

Estimate operator*(double factor, Estimate estimate) {
  return {factor * estimate.value, factor * estimate.uncertainty};
}
Estimate operator+(Estimate left, Estimate right) {
  return {left.value + right.value, left.uncertainty + right.uncertainty};
}
Estimate estimate_of(const Figure& figure) { return {figure.value, figure.uncertainty}; }

void keep_larger(Estimate& largest, Estimate candidate) {
  if (candidate.value > largest.value) largest = candidate;
}

}  // namespace

Messages messages_of(const Phase& phase, Rank ranks) {
  Messages messages = phase.shape(ranks);
  if (!std::ranges::is_sorted(messages, {}, &Message::round))
    std::ranges::stable_sort(messages, {}, &Message::round);
  if (!phase.reversed || messages.empty()) return messages;
  const std::uint32_t last_round = messages.back().round;
  std::ranges::reverse(messages);
  for (Message& message : messages) {
    std::swap(message.from, message.to);
    message.round = last_round - message.round;
  }
  return messages;
}

struct Pricer::RoundMaxima {
  /// One end of the messages between nodes.
  struct End {
    Estimate fixed;
    /// `fixed` with the gaps before a rank's last message.
    Estimate startup;
    Estimate gaps;
    Estimate transfer;

    void include(const HostDelays& host, double messages, double size) {
      keep_larger(fixed, host.fixed_seconds);
      keep_larger(startup, host.fixed_seconds + (messages - 1) * host.gap_seconds);
      keep_larger(gaps, messages * host.gap_seconds);
      keep_larger(transfer, size * host.seconds_per_byte);
    }
  };

  End sender;
  End receiver;
  double largest_message = 0;
  double received = 0;
  /// By one rank, to or from others on its node. Negative if no message stays in a node.
  double copied = -1;
};

Pricer::Pricer(const Network& network, const Placement& placement, BackgroundLoad background)
    : cluster_(network.cluster),
      congestion_(network, background),
      loads_(network, placement, congestion_.contention()),
      ranks_(placement.ranks()),
      activity_(placement.ranks()) {
  for (const LinkLoads::Host& host : loads_.hosts()) {
    const Node& node = cluster_.nodes()[host.node];
    HostDelays delays{estimate_of(node.fixed_delay_seconds), estimate_of(node.seconds_per_byte)};
    // Until a probe tells them apart, a host's delay is part of its link's latency. Half of that latency is
    // assumed as the gap, so that each further message has a cost.
    delays.gap_seconds = 0.5 * host.access_latency_seconds;
    keep_larger(delays.gap_seconds, delays.fixed_seconds);
    delays_.push_back(delays);
  }
  const auto& hosts = loads_.hosts();
  const std::uint32_t fullest = std::ranges::max_element(hosts, {}, &LinkLoads::Host::ranks) - hosts.begin();
  for (Rank rank = 0; rank < ranks_; ++rank) {
    if (loads_.host_of(rank) == fullest) fullest_node_.push_back(rank);
  }
}

Price Pricer::price(const Schedule& schedule) {
  Price sum;
  for (const Phase& phase : schedule) {
    if (phase.repeats <= 0) continue;
    const Rate& rate = rate_of(phase);
    const Estimate combining = (phase.combines ? rate.received : 0) * combine_seconds_per_byte;
    sum.startup = sum.startup + phase.repeats * rate.price.startup;
    sum.transfer = sum.transfer + phase.repeats * phase.bytes * (rate.price.transfer + combining);
  }
  return sum;
}

Price Pricer::price(const Messages& round) { return route_round(round, Sequencing::rounds).price; }

const Pricer::Rate& Pricer::rate_of(const Phase& phase) {
  for (const auto& [known, rate] : rates_) {
    if (known.shape == phase.shape && known.sequencing == phase.sequencing &&
        known.reversed == phase.reversed && known.scope == phase.scope)
      return rate;
  }
  return rates_.emplace_back(phase, route(phase)).second;
}

Pricer::Rate Pricer::route(const Phase& phase) {
  if (phase.shape == shapes::all_pairs) return route_all_pairs(phase.sequencing);

  Messages messages;
  if (phase.scope == Scope::all_ranks) {
    messages = messages_of(phase, ranks_);
  } else {
    const bool leaders = phase.scope == Scope::leaders;
    messages = messages_of(phase, leaders ? nodes() : tasks_per_node());
    for (Message& message : messages) {
      for (Rank* rank : {&message.from, &message.to})
        *rank = leaders ? loads_.hosts()[*rank].leader : fullest_node_[*rank];
    }
  }
  if (phase.sequencing == Sequencing::stream) return route_round(messages, phase.sequencing);

  Rate sum;
  for (auto begin = messages.begin(), end = begin; begin != messages.end(); begin = end) {
    ++end;
    while (phase.sequencing == Sequencing::rounds && end != messages.end() && end->round == begin->round)
      ++end;
    const Rate round = route_round({begin, end}, phase.sequencing);
    sum.price = {sum.price.startup + round.price.startup, sum.price.transfer + round.price.transfer};
    sum.received += round.received;
  }
  return sum;
}

Pricer::Rate Pricer::route_all_pairs(Sequencing sequencing) {
  const double peers = ranks_ - 1;
  const bool at_once = sequencing == Sequencing::stream;
  RoundMaxima maxima{.largest_message = peers, .received = peers};
  for (std::uint32_t host = 0; host < nodes() && nodes() > 1; ++host) {
    const double remote_peers = ranks_ - loads_.hosts()[host].ranks;
    maxima.sender.include(delays_[host], at_once ? remote_peers : 1, remote_peers);
  }
  maxima.receiver = maxima.sender;
  if (tasks_per_node() > 1) maxima.copied = tasks_per_node() - 1;
  loads_.add_all_pairs(1);
  Rate rate = finish_round(maxima, Sequencing::rounds);
  if (!at_once) rate.price.startup = peers * rate.price.startup;
  return rate;
}

Pricer::Rate Pricer::route_round(std::span<const Message> round, Sequencing sequencing) {
  RoundMaxima maxima;
  // Neighbouring ranks mostly send between the same two nodes, and are routed together.
  const Message* first_of_batch = nullptr;
  double batch_size = 0;
  const auto route_batch = [&] {
    if (first_of_batch != nullptr)
      loads_.add(first_of_batch->from, first_of_batch->to, std::exchange(batch_size, 0));
  };
  for (const Message& message : round) {
    Activity& from = activity_[message.from];
    Activity& to = activity_[message.to];
    const std::uint32_t sender = loads_.host_of(message.from);
    const std::uint32_t receiver = loads_.host_of(message.to);
    if (sender == receiver) {
      maxima.copied = std::max(maxima.copied, to.copied += message.size);
    } else {
      if (first_of_batch == nullptr || loads_.host_of(first_of_batch->from) != sender ||
          loads_.host_of(first_of_batch->to) != receiver) {
        route_batch();
        first_of_batch = &message;
      }
      batch_size += message.size;
      maxima.sender.include(delays_[sender], from.sends += message.sends, from.sent += message.size);
      maxima.receiver.include(delays_[receiver], to.receives += message.sends, to.received += message.size);
      maxima.largest_message = std::max(maxima.largest_message, message.size);
    }
    maxima.received = std::max(maxima.received, to.received + to.copied);
  }
  route_batch();
  for (const Message& message : round) activity_[message.from] = activity_[message.to] = {};
  return finish_round(maxima, sequencing);
}

Pricer::Rate Pricer::finish_round(const RoundMaxima& maxima, Sequencing sequencing) {
  const LinkLoads::Loads loads = loads_.take();
  Estimate slowest_link;
  if (maxima.largest_message > 0) {
    const double per_flow = 1 / maxima.largest_message;
    for (const auto& [link, size] : loads.links) {
      const double slowdown = congestion_.slowdown(link, size * per_flow, loads.queueing);
      const Figure& per_byte = cluster_.links()[link].seconds_per_byte;
      if (slowdown * per_byte.value > slowest_link.value) slowest_link = slowdown * estimate_of(per_byte);
    }
  }

  Price price;
  price.transfer = maxima.sender.transfer + maxima.largest_message * slowest_link + maxima.receiver.transfer;
  price.startup = maxima.sender.gaps + maxima.receiver.gaps;
  if (sequencing != Sequencing::stream) {
    // Both ends work through their messages at the same time, so only the busier one counts in full.
    const bool sender_is_busier = maxima.sender.gaps.value >= maxima.receiver.gaps.value;
    price.startup =
        loads.latency_seconds + (sender_is_busier ? maxima.sender.startup + maxima.receiver.fixed
                                                  : maxima.sender.fixed + maxima.receiver.startup);
  }
  if (maxima.copied >= 0) {
    keep_larger(price.startup, shared_memory_latency_seconds);
    keep_larger(price.transfer, maxima.copied * copy_seconds_per_byte);
  }
  return {price, maxima.received};
}

}  // namespace sadvise
