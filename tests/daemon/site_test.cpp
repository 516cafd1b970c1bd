#include <gmock/gmock.h>

#include <limits>

#include "advisor/daemon/joined_topology.hpp"
#include "advisor/slurm/convert.hpp"
#include "advisor/slurm/site_settings.hpp"
#include "advisor/system/slurm_conf.hpp"
#include "models/network/graph/network.hpp"
#include "tests/support/scratch_folder.hpp"

namespace sadvise::daemon {
namespace {

using ::testing::ElementsAre;

SlurmJob pending_job(job_state_reason reason, std::uint32_t flags = 0) {
  slurm_job_info_t job{};
  job.job_state = JOB_PENDING | flags;
  job.state_reason = reason;
  job.priority = 1;
  return slurm::convert(job, "c");
}

TEST(PendingJob, WaitsForNodesUnlessItsOwnLimitHoldsIt) {
  for (const auto reason : {WAIT_NO_REASON, WAIT_PRIORITY, WAIT_RESOURCES, WAIT_RESERVATION,
                            WAIT_NODE_NOT_AVAIL, WAIT_CLEANING, WAIT_BURST_BUFFER_STAGING, WAIT_FED_JOB_LOCK})
    EXPECT_TRUE(pending_job(reason).eligible) << reason;
  for (const auto reason : {WAIT_ARRAY_TASK_LIMIT, WAIT_ASSOC_MAX_JOBS, WAIT_ASSOC_GRP_CPU_MIN,
                            WAIT_QOS_JOB_LIMIT, WAIT_QOS_MAX_JOB_PER_USER, WAIT_QOS_MAX_GRES_PER_USER,
                            WAIT_QOS_MAX_NODE_PER_ACCT, WAIT_ASSOC_GRP_BILLING_MIN}) {
    EXPECT_FALSE(pending_job(reason).eligible) << reason;
    // The limit can lift at any moment.
    EXPECT_EQ(pending_job(reason).earliest_start, 0) << reason;
  }
}

TEST(PendingJob, NeverStartsHereOnceASiblingClusterHasIt) {
  const SlurmJob job = pending_job(WAIT_RESOURCES, JOB_REVOKED);
  EXPECT_FALSE(job.eligible);
  EXPECT_EQ(job.earliest_start, std::numeric_limits<UnixTime>::max());
}

TEST(CallLimit, FollowsSlurmctldsParameters) {
  using std::chrono::milliseconds;
  EXPECT_EQ(slurm::call_limit_in("enable_configless"), std::nullopt);
  EXPECT_EQ(slurm::call_limit_in("enable_configless,rl_enable"), (CallLimit{30, milliseconds(500)}));
  EXPECT_EQ(slurm::call_limit_in("RL_ENABLE,rl_bucket_size=50,rl_refill_period=2,rl_refill_rate=10"),
            (CallLimit{50, milliseconds(200)}));
}

TEST(JoinedTopology, JoinsBlocksAndFlatNodesBesideADefaultTree) {
  const slurm::SlurmTopology tree{.plugin = "topology/tree", .switches = {{.name = "l1", .nodes = "n[1-4]"}}};
  const slurm::SlurmTopology blocks{
      .plugin = "topology/block",
      .switches = {{.name = "b1", .nodes = "g[1-4]"}, {.name = "b2", .nodes = "g[5-8]"}}};
  const Network network = Network::from_topology(join_topologies({tree, blocks}, {"g1", "f1", "f2"}));
  const auto are_joined = [&](const std::vector<std::string>& names) {
    const std::vector<NodeId> nodes = network.cluster.ids_of(names);
    Route route;
    return network.append_route(nodes[0], nodes[1], route);
  };
  EXPECT_TRUE(are_joined({"g1", "g5"}));
  EXPECT_TRUE(are_joined({"f1", "f2"}));
  EXPECT_FALSE(are_joined({"n1", "g1"}));
}

TEST(SlurmConf, GivesASettingHoweverItWasWritten) {
  const testing::ScratchFolder folder;
  folder.write("auth.conf", "  authinfo = \"ttl=60,\\\r\nsocket=/run/site\" # ours\r\ninclude auth.conf");
  const auto conf =
      folder.write("slurm.conf", "AuthInfo=/old\nAuthInfoX=1\nInclude auth.conf\n#AuthInfo=/no\nInclude\n");
  EXPECT_EQ(slurm_setting(conf, "AuthInfo"), "ttl=60,socket=/run/site");
  EXPECT_EQ(slurm_setting(conf, "AuthType"), std::nullopt);
  EXPECT_EQ(slurm_setting(folder / "missing", "AuthInfo"), std::nullopt);
  EXPECT_EQ(munge_socket_in("ttl=60,socket=/run/site"), "/run/site");
  EXPECT_EQ(munge_socket_in("/old"), "/old");
  EXPECT_EQ(munge_socket_in("use_client_ids"), std::nullopt);
}

TEST(JoinTopologies, TakesEachNodeFromTheFirstTreeOrElseBlockThatHasIt) {
  const slurm::SlurmTopology flat{"topology/flat"};
  const slurm::SlurmTopology cpus{"topology/tree", {{"leaf", "n[1-2]"}, {"top", "", "leaf"}}};
  const slurm::SlurmTopology gpus{"topology/tree", {{"leaf", "n[3-4]"}}};
  const slurm::SlurmTopology racks{"topology/block", {{"rack1", "n[1-2]"}, {"rack2", "n[3-4]"}}};
  const std::vector<std::string> nodes{"n1", "n2", "n3", "n4", "n5"};
  EXPECT_THAT(join_topologies({flat}, nodes).switches, ElementsAre("flat"));
  EXPECT_THAT(join_topologies({racks}, nodes).switches, ElementsAre("rack1", "rack2", "flat:1", "root:1"));
  EXPECT_THAT(join_topologies({cpus, racks}, {}).nodes, ElementsAre("n1", "n2"));
  EXPECT_THAT(join_topologies({racks, cpus, gpus}, nodes).switches,
              ElementsAre("leaf", "top", "topology2:leaf", "flat:1", "root:1"));
}

}  // namespace
}  // namespace sadvise::daemon
