#include "models/network/graph/host_names.hpp"

#include <gmock/gmock.h>

#include "models/network/graph/cluster.hpp"

namespace sadvise {
namespace {

using ::testing::ElementsAre;

Topology one_switch_of(const std::vector<std::string>& hosts, bool is_dump) {
  Topology topology{hosts, {"leaf"}};
  for (NodeId node = 0; node < hosts.size(); ++node) topology.cables.push_back({{true, node}, 0});
  if (is_dump) topology.switch_guids = {1};
  return topology;
}

TEST(HostNames, ATopologyGetsSlurmsNames) {
  const auto renamed = [](const std::vector<std::string>& hosts, bool is_dump,
                          const std::vector<std::string>& slurms) {
    return with_slurm_names(one_switch_of(hosts, is_dump), slurms).nodes;
  };
  EXPECT_THAT(renamed({"n1.a.org", "n2.a.org"}, true, {}), ElementsAre("n1", "n2"));
  EXPECT_THAT(renamed({"n1.a.org", "n2.a.org"}, false, {}), ElementsAre("n1.a.org", "n2.a.org"));
  EXPECT_THAT(renamed({"N1.a.org", "n2.a.org"}, false, {"n1"}), ElementsAre("n1", "n2"));
  EXPECT_THAT(renamed({"n1.a.org", "n2.a.org"}, true, {"n1.a.org"}), ElementsAre("n1.a.org", "n2.a.org"));
  EXPECT_THAT(renamed({"n1", "n2"}, true, {"n1.a.org", "n2.a.org"}), ElementsAre("n1.a.org", "n2.a.org"));
  EXPECT_THAT(renamed({"n1.east", "n1.west", "n2.east", "10.0.0.1"}, true, {"n1"}),
              ElementsAre("n1.east", "n1.west", "n2", "10.0.0.1"));
}

TEST(HostNames, TwoAdaptersThatNameTheirHostDifferentlyAreOneNode) {
  const Cluster cluster(with_slurm_names(one_switch_of({"n1.a.org", "n2", "n1"}, true), {}), {});
  ASSERT_EQ(cluster.nodes().size(), 2);
  EXPECT_EQ(cluster.nodes()[0].uplinks.size(), 2);
}

TEST(HostNames, ANodeIsFoundWithItsDomainOrWithout) {
  const Cluster cluster(one_switch_of({"n1", "n2.a.org", "rack.n3", "rack.n4"}, false), {});
  EXPECT_THAT(cluster.ids_of({"n1.a.org", "n2", "n2.a", "rack.n4"}), ElementsAre(0, 1, 1, 3));
  for (const char* const other : {"n2.b.org", "rack", "n11", "n"})
    EXPECT_FALSE(cluster.find_node(other)) << other;
}

}  // namespace
}  // namespace sadvise
