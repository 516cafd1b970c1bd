// A job's requests, with a made-up Slurm in place of the lab.

#include "advisor/jobs/requests.hpp"

#include <gmock/gmock.h>

#include <ctime>
#include <future>

#include "advisor/formats/text/hostlist.hpp"
#include "advisor/jobs/job_service.hpp"
#include "advisor/learn/outcome.hpp"
#include "tests/support/clusters.hpp"
#include "tests/support/scratch_folder.hpp"

namespace sadvise::jobs {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;
using ::testing::Not;

/// Eight idle nodes whose names alternate between two switches, with thin uplinks. Job 7 runs on all of them
/// once `start_job` is called.
class JobRequests : public ::testing::Test {
 protected:
  JobRequests() {
    config.database = folder / "sadvise.db";
    config.hints_directory = folder / "";
    config.policy.mode = Mode::apply;
    config.control_percent = 0;
    config.deadline = 5s;
    config.network = {.latency_us = 50, .node_mb_s = 25, .uplink_mb_s = 25};
    Topology topology = testing::two_level_tree({4, 4});
    topology.nodes = {"n1", "n3", "n5", "n7", "n2", "n4", "n6", "n8"};
    db::replace_topology(database, db::TopologyOrigin::imported, topology);
    for (const std::string& name : expand_hostlist("n[1-8]")) {
      slurm.nodes.push_back(
          {.name = name, .occupancy = Occupancy::idle, .weight = 10, .cpus = 4, .partitions = {"main"}});
    }
    // Slurm is told of one switch, and so takes the first names.
    Topology flat = testing::two_level_tree({8});
    flat.nodes = expand_hostlist("n[1-8]");
    db::replace_topology(database, db::TopologyOrigin::slurm, flat);
  }

  void start_job() {
    slurm.jobs.push_back({.key = {"c", 7, slurm.taken_at},
                          .printed_id = "7",
                          .partitions = {"main"},
                          .state = "RUNNING",
                          .node_count = 8,
                          .started_at = slurm.taken_at,
                          .nodes = expand_hostlist("n[1-8]")});
  }

  /// The configuration and Slurm must not change afterwards.
  Context context() {
    if (!service) {
      models.emplace(config, database);
      service.emplace(
          config, database, [this] { return slurm; }, set_weights);
      service->monitor.await_first_reading(10s);
    }
    return {config, *models, *service};
  }

  protocol::Submitted submit_job(std::vector<std::string> words = {}) {
    return submit({.options = {{"nodes", "4"}}, .words = std::move(words)}, context());
  }

  static protocol::Step step(std::vector<std::string> words = {}) {
    return {.job = 7,
            .words = std::move(words),
            .partition = "main",
            .allocation = "n[1-8]",
            .links_mpi = true,
            .libraries = {"openmpi-4.1"}};
  }

  protocol::Ordered order_for(const std::string& plugin, const std::string& tasks_per_node,
                              std::vector<Pattern> patterns, std::vector<std::string> words = {"mpi"}) {
    return order({step(std::move(words)),
                  {{"nodes", "8"}, {"ntasks-per-node", tasks_per_node}},
                  "4(x8)",
                  plugin,
                  std::move(patterns)},
                 context());
  }

  std::vector<StepRecord> stored_steps() {
    service->record_cluster_changes();
    service->records.store();
    return steps_as_they_ran(db::load_jobs_after(database, 0).at(0));
  }

  std::uint64_t node_decisions(const std::string& action, const std::string& code) {
    return service->metrics.counts().decisions[{"nodes", action, code}];
  }

  testing::ScratchFolder folder;
  Config config;
  db::Database database{":memory:"};
  Snapshot slurm{.cluster = "c",
                 .takes_rank_order = true,
                 .topology_plugin = "topology/tree",
                 .taken_at = std::time(nullptr),
                 .partitions = {{.name = "main", .is_default = true, .up = true}}};
  std::atomic<std::size_t> leased_nodes = 0;
  SetWeights set_weights = [this](WeightSet, const std::vector<WeightChange>& changes) {
    leased_nodes = changes.size();
  };
  std::optional<ModelStore> models;
  std::optional<JobService> service;
};

TEST_F(JobRequests, SubmitLeasesTheNodesOfOneSwitchUntilTheJobLaunches) {
  const protocol::Submitted reply = submit_job();
  EXPECT_THAT(reply.summary, ::testing::ContainsRegex(R"(^nodes n\[(1,3,5,7|2,4,6,8)\])"));
  EXPECT_EQ(leased_nodes, 4);
  protocol::Step own = step();
  own.token = reply.token;
  launch({own, 0, 8, 8}, context());
  EXPECT_EQ(leased_nodes, 0);
}

TEST_F(JobRequests, SubmitChangesNothingForTheControlGroup) {
  config.control_percent = 100;
  submit_job();
  EXPECT_EQ(node_decisions("control", "faster_nodes"), 1);
  EXPECT_EQ(leased_nodes, 0);
}

TEST_F(JobRequests, SubmitChangesNothingInShadowMode) {
  config.policy.mode = Mode::shadow;
  submit_job();
  EXPECT_EQ(node_decisions("shadow", "faster_nodes"), 1);
  EXPECT_EQ(leased_nodes, 0);
}

TEST_F(JobRequests, SubmitObeysTheUserAndAPause) {
  submit_job({"off"});
  submit_job({"of"});
  service->pause.begin({.reason = "repairs"});
  submit_job();
  for (const char* code : {"off", "bad_words", "paused"}) EXPECT_EQ(node_decisions("none", code), 1) << code;
  EXPECT_EQ(leased_nodes, 0);
}

TEST_F(JobRequests, SubmitSaysWhyALeaseDidNotOpen) {
  set_weights = nullptr;
  submit_job();
  EXPECT_EQ(node_decisions("none", "no_privileges"), 1);
}

TEST_F(JobRequests, OrderGroupsNodesOnlyWhereNothingIsHarmed) {
  start_job();
  const protocol::Ordered grouped = order_for("pmix", "1", {Pattern::allreduce});
  EXPECT_EQ(grouped.advice.action, Action::offered);
  EXPECT_EQ(grouped.nodes, "n[1,3,5,7,2,4,6,8]");
  EXPECT_EQ(order_for("pmix", "1", {}).advice.reason.code, ReasonCode::may_slow);
  EXPECT_EQ(order_for("pmi2", "2", {Pattern::allreduce}).advice.reason.code, ReasonCode::mpi_plugin);
}

TEST_F(JobRequests, OrderAndLaunchStartFromSlurmsOwnOrderByTopology) {
  start_job();
  slurm.orders_ranks_by_topology = true;
  slurm.partitions.front().node_groups = std::make_shared<const NodeGroups>(
      NodeGroups{{"n1", 0}, {"n3", 0}, {"n5", 0}, {"n7", 0}, {"n2", 1}, {"n4", 1}, {"n6", 1}, {"n8", 1}});
  EXPECT_EQ(order_for("pmix", "2", {Pattern::allreduce}).advice.reason.code, ReasonCode::no_clear_gain);
  EXPECT_EQ(order_for("pmix", "1", {Pattern::allreduce}).nodes, "n[1,3,5,7,2,4,6,8]");
  launch({step(), 0, 8, 16}, context());
  EXPECT_EQ(stored_steps().at(0).nodes, "n[1,3,5,7,2,4,6,8]");
}

TEST_F(JobRequests, OrderLeavesRankZeroWhereSlurmPutsIt) {
  start_job();
  slurm.orders_ranks_by_topology = true;
  slurm.partitions.front().node_groups = std::make_shared<const NodeGroups>(NodeGroups{{"n1", 0}});
  const protocol::Ordered ordered = order_for("pmix", "2", {Pattern::allreduce});
  EXPECT_EQ(ordered.advice.action, Action::none);
  EXPECT_THAT(ordered.advice.reason.text, HasSubstr("rank 0 on n2"));
}

TEST_F(JobRequests, OrderNeedsAWordFromTheUserOrTheSitesFast) {
  start_job();
  const auto code_for = [&](std::vector<std::string> words) {
    return order_for("pmix", "1", {Pattern::allreduce}, std::move(words)).advice.reason.code;
  };
  EXPECT_EQ(code_for({}), ReasonCode::order_not_asked);
  EXPECT_EQ(code_for({"exact,verbose,tag=a"}), ReasonCode::order_not_asked);
  for (const char* word : {"pattern=ring", "mpi", "fast"})
    EXPECT_EQ(code_for({word}), ReasonCode::reordered) << word;
  config.policy.advise = "mpi,pattern=ring";
  EXPECT_EQ(code_for({}), ReasonCode::order_not_asked);
  EXPECT_EQ(code_for({"mpi"}), ReasonCode::reordered);
  config.policy.advise = "fast,pattern=ring";
  EXPECT_EQ(code_for({}), ReasonCode::reordered);
  EXPECT_EQ(code_for({"exact"}), ReasonCode::order_not_asked);
  config.policy.advise = "fast";
  EXPECT_EQ(code_for({}), ReasonCode::reordered);
  EXPECT_EQ(code_for({"exact"}), ReasonCode::order_not_asked);
}

TEST_F(JobRequests, OrderNeedsSlurmToConfirmTheAllocation) {
  EXPECT_EQ(order_for("pmix", "1", {Pattern::allreduce}).advice.reason.code, ReasonCode::nodes_unknown);
}

TEST_F(JobRequests, LaunchGivesRulesOnlyAtFastAndCountsThemOnceConfirmed) {
  start_job();
  EXPECT_FALSE(launch({step(), 0, 8, 8}, context()).rules_digest);
  const protocol::Launched hinted = launch({step({"fast"}), 1, 8, 8}, context());
  EXPECT_TRUE(std::filesystem::exists(folder / (hinted.rules_digest.value() + ".rules")));
  EXPECT_EQ(stored_steps().at(0).hints.reason.code, ReasonCode::level_exact);
  EXPECT_EQ(stored_steps().at(1).hints.reason.code, ReasonCode::not_confirmed);

  confirm_launch({7, 1, true}, context());
  EXPECT_EQ(stored_steps().at(1).hints.action, Action::offered);
  EXPECT_THAT(stored_steps().at(1).hinted_collectives, HasSubstr("bcast"));
}

TEST_F(JobRequests, LaunchGoesOnWithoutHintsThatCannotBeWritten) {
  config.hints_directory = folder / "missing";
  start_job();
  EXPECT_FALSE(launch({step({"fast"}), 0, 8, 8}, context()).rules_digest);
  EXPECT_EQ(stored_steps().at(0).hints.reason.code, ReasonCode::delivery_failed);
}

TEST_F(JobRequests, LaunchNamesTheLibrariesThatTheDeadlineLeftWithoutATable) {
  config.policy.mode = Mode::shadow;
  config.deadline = 0ms;
  start_job();
  protocol::Step linked = step();
  linked.knows_preload = true;
  EXPECT_THAT(launch({linked, 0, 8, 8}, context()).summary, HasSubstr("left no time for openmpi-4.1"));
}

TEST_F(JobRequests, LaunchWithholdsTheUnaskedPreloadWhereRanksHaveLackedIt) {
  start_job();
  const auto summary_with = [&](std::vector<std::string> words) {
    protocol::Step linked = step(std::move(words));
    linked.knows_preload = true;
    return launch({linked, 0, 8, 8}, context()).summary;
  };
  Context strangers = context();
  strangers.caller.user_id = 1000;
  EXPECT_THROW(report_missing_preload({7}, strangers), Error);
  EXPECT_THAT(summary_with({}), Not(HasSubstr("lacked it")));

  report_missing_preload({7}, context());
  EXPECT_THAT(summary_with({}), HasSubstr("some ranks of job 7 lacked it"));
  EXPECT_THAT(summary_with({"mpi"}), Not(HasSubstr("lacked it")));
  IncompleteNodes& incomplete = service->incomplete_nodes;
  EXPECT_EQ(incomplete.job_on_any_of({"n9"}), std::nullopt);
  incomplete.see({}, Clock::now() + 23h);
  EXPECT_EQ(incomplete.job_on_any_of({"n9", "n1"}), 7);
  incomplete.see({}, Clock::now() + 24h);
  EXPECT_EQ(incomplete.job_on_any_of({"n1"}), std::nullopt);
}

TEST_F(JobRequests, AReportOfAMissingPreloadWaitsUntilSlurmShowsTheJobsNodes) {
  start_job();
  Snapshot earlier = slurm;
  earlier.jobs.front().state = "PENDING";
  earlier.jobs.front().nodes.clear();
  IncompleteNodes incomplete;
  incomplete.add(7);
  incomplete.see(earlier, Clock::now());
  EXPECT_EQ(incomplete.job_on_any_of({"n1"}), std::nullopt);
  incomplete.see(slurm, Clock::now());
  EXPECT_EQ(incomplete.job_on_any_of({"n1"}), 7);
}

TEST_F(JobRequests, SlurmsChangesReachTheSpoolWhileTheDatabaseIsStuck) {
  start_job();
  context();
  service->records.record_decision({.token = "earlier"});
  std::promise<void> is_storing;
  std::promise<void> may_go_on;
  service->record_cluster_changes();
  const std::jthread storing([&] {
    service->records.store([&](JobRecord& job) {
      job.tier = Advice{};
      is_storing.set_value();
      may_go_on.get_future().wait();
    });
  });
  is_storing.get_future().wait();
  Snapshot later = slurm;
  later.jobs.front().state = "SUSPENDED";
  const std::size_t backlog = service->records.backlog();
  auto seeing = std::async(std::launch::async, [&] { service->records.see(later); });
  EXPECT_EQ(seeing.wait_for(30s), std::future_status::ready);
  EXPECT_EQ(service->records.backlog(), backlog + 1);
  may_go_on.set_value();
}

}  // namespace
}  // namespace sadvise::jobs
