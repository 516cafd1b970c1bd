#include "advisor/decide/nodes/probe_choice.hpp"

#include <gtest/gtest.h>

#include "tests/support/clusters.hpp"

namespace sadvise {
namespace {

TEST(ProbeChoice, TakesTheStalestIdleNodesAndRestsOnceAllAreFresh) {
  Cluster cluster(testing::two_level_tree({6}), {});
  const auto names = [&](const std::vector<NodeId>& ids) { return cluster.names_of(ids); };
  const std::vector<UnixTime> measured_at{500, 100, 400, 200, 50};
  for (NodeId node = 0; node < measured_at.size(); ++node)
    cluster.link(cluster.nodes()[node].uplinks.front()).seconds_per_byte = {1e-9, 0, Source::probed,
                                                                            measured_at[node]};

  EXPECT_EQ(choose_least_recently_probed(cluster, names({0, 1, 2, 3, 5}), 3, 300, {}), names({5, 1, 3}));
  EXPECT_EQ(choose_least_recently_probed(cluster, names({0, 1, 2, 3, 5}), 3, 300, {{names({5})[0], 600}}),
            names({1, 3, 2}));
  EXPECT_TRUE(choose_least_recently_probed(cluster, names({0, 1, 2, 3}), 3, 100, {}).empty());
  EXPECT_TRUE(choose_least_recently_probed(cluster, names({4, 5}), 3, 300, {}).empty());
}

}  // namespace
}  // namespace sadvise
