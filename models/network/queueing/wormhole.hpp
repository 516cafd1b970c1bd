#pragma once

#include <array>
#include <cstddef>

namespace sadvise {

/// What other traffic does to a message on the links of a wormhole-routed fabric. It applies the hypercube
/// model link by link: a link is shared with k or more other messages with probability ρ^k; the message moves
/// at the rate of the most shared link of its route, and waits wherever all virtual channels are taken. Links
/// count as independent, so the contention of a route is the sum of its links'.
class Contention {
 public:
  static constexpr std::size_t virtual_channels = 4;

  /// Of a quiet link.
  Contention() = default;
  /// Of a link that others keep busy for a share of the time, and that is as fast as `width` adapters.
  Contention(double utilisation, double width);

  /// Adds a link that `share` of the message crosses.
  void add(const Contention& link, double share = 1);

  /// How many times longer the message takes than on a quiet route.
  double slowdown() const;

 private:
  /// At index k, the logarithm of the chance that no link is shared with more than k others.
  std::array<double, virtual_channels - 1> log_at_most_{};
  /// The wait for virtual channels, as a multiple of the time of one message.
  double wait_ = 0;
};

}  // namespace sadvise
