#include "models/schedules/congestion.hpp"

namespace sadvise {

Congestion::Congestion(const Network& network, BackgroundLoad background) : background_(background) {
  if (background.empty() || network.choice.congestion != CongestionModel::wormhole) return;
  const Cluster& cluster = network.cluster;
  // A flow is what one adapter sends.
  double flow_rate = 0;
  for (const Node& node : cluster.nodes())
    flow_rate += 1 / cluster.links()[node.uplinks.front()].seconds_per_byte.value / cluster.nodes().size();
  contention_.resize(background.size());
  for (LinkId link = 0; link < background.size(); ++link) {
    const double width = 1 / (flow_rate * cluster.links()[link].seconds_per_byte.value);
    if (background[link] > 0) contention_[link] = {background[link] / width, width};
  }
}

}  // namespace sadvise
