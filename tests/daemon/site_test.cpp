#include <gmock/gmock.h>

#include <limits>

#include "advisor/daemon/joined_topology.hpp"
#include "advisor/daemon/requests/slurm_checks.hpp"
#include "advisor/decide/slurm_model/step_managers.hpp"
#include "advisor/slurm/convert.hpp"
#include "advisor/slurm/site_settings.hpp"
#include "advisor/slurm/step_layout.hpp"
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

TEST(StepLayout, GivesTheNodesInTheOrderOfTheirFirstRanks) {
  EXPECT_THAT(slurm::nodes_in_layout({"Job step layout:", "\t4 tasks, 3 nodes (n[1-3])", "",
                                      "\tNode 0 (n1), 2 task(s): 10 11 ",
                                      "\tNode 1 (n2), 0 task(s): ", "\tNode 2 (n3), 2 task(s): 8 9 "}),
              ElementsAre("n3", "n1"));
}

TEST(StepManagers, AreAskedOnlyWhereThatDoesNoHarm) {
  Snapshot snapshot;
  EXPECT_EQ(step_manager_of(nullptr, snapshot), StepManager::none);
  snapshot.step_management = StepManagement::on_request;
  EXPECT_EQ(step_manager_of(nullptr, snapshot), StepManager::leaking);
  EXPECT_TRUE(may_ask_for_layout(snapshot, StepManager::leaking, 99));
  EXPECT_FALSE(may_ask_for_layout(snapshot, StepManager::leaking, 100));
  EXPECT_TRUE(may_ask_for_layout(snapshot, StepManager::sound, 100));
  snapshot.nodes_refuse_questions = true;
  EXPECT_FALSE(may_ask_for_layout(snapshot, StepManager::sound, 0));
  EXPECT_TRUE(may_ask_for_layout(snapshot, StepManager::none, 100));
}

TEST(StepManagers, AreNamedByDoctorWhereStepsGoWithoutHints) {
  using ::testing::HasSubstr;
  Snapshot snapshot{.slurm_version = "24.11.7", .takes_rank_order = true, .partitions = {{.name = "main"}}};
  Config config;
  const auto finding = [&] { return check_slurm(snapshot, config, true, {}).front().text; };
  EXPECT_EQ(finding(), "24.11.7 answers");
  snapshot.step_management = StepManagement::every_job;
  EXPECT_THAT(finding(), HasSubstr("first 100"));
  snapshot.slurm_version = "25.05.8";
  EXPECT_EQ(finding(), "25.05.8 answers");
  snapshot.jobs.push_back({.step_manager = StepManager::leaking});
  EXPECT_THAT(finding(), HasSubstr("upgrade the nodes"));
  snapshot.nodes_refuse_questions = true;
  EXPECT_THAT(finding(), HasSubstr("take jobs out of PrivateData"));
  config.policy.hints = false;
  EXPECT_EQ(finding(), "25.05.8 answers");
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
  Network network = Network::from_topology(join_topologies({tree, blocks}, {"g1", "f1", "f2"}));
  const auto are_joined = [&](const std::vector<std::string>& names) {
    const std::vector<NodeId> nodes = network.cluster.ids_of(names);
    Route route;
    return network.append_route(nodes[0], nodes[1], route);
  };
  EXPECT_TRUE(are_joined({"g1", "g5"}));
  EXPECT_TRUE(are_joined({"f1", "f2"}));
  EXPECT_FALSE(are_joined({"n1", "g1"}));
  network = Network::from_topology(join_topologies({tree, blocks}, {"n1", "g1"}));
  EXPECT_TRUE(are_joined({"n1", "g1"})) << "a flat partition has both";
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
