#include "advisor/learn/node_types.hpp"

#include <gtest/gtest.h>

#include "advisor/learn/model_store.hpp"
#include "db/maintenance_queries.hpp"
#include "tests/support/clusters.hpp"

namespace sadvise {
namespace {

TEST(NodeTypes, FollowFeaturesAndHardwareButNotLocationOrName) {
  const SlurmNode node{.name = "c001", .cpus = 64, .memory_mb = 257'000, .features = {"zen3", "rack1"}};
  const auto is_alike = [&](auto change) {
    SlurmNode other = node;
    change(other);
    return type_of(other) == type_of(node);
  };
  EXPECT_TRUE(is_alike([](SlurmNode& other) { other.name = "d17"; }));
  EXPECT_TRUE(is_alike([](SlurmNode& other) { other.memory_mb = 250'000; }));
  EXPECT_TRUE(is_alike([](SlurmNode& other) { other.features = {"ib_switch-7", "Rack22", "zen3", "c001"}; }));
  EXPECT_FALSE(is_alike([](SlurmNode& other) { other.features = {"zen4", "rack1"}; }));
  EXPECT_FALSE(is_alike([](SlurmNode& other) { other.cpus = 48; }));
  EXPECT_FALSE(is_alike([](SlurmNode& other) { other.memory_mb = 190'000; }));
  EXPECT_FALSE(is_alike([](SlurmNode& other) { other.gres = "gpu:a100:4(S:0-1)"; }));
  EXPECT_NE(type_of({.name = "old1"}), type_of({.name = "new1"}));
}

TEST(NodeTypes, AreStoredForTheNetworkAndTheHistory) {
  db::Database database(":memory:");
  db::replace_topology(database, db::TopologyOrigin::slurm, testing::two_level_tree({2}));
  EXPECT_TRUE(db::save_node_types(database, {{"n1", "zen3"}, {"n2", "zen3"}}));
  EXPECT_FALSE(db::save_node_types(database, {{"n1", "zen3"}}));
  EXPECT_TRUE(db::save_node_types(database, {{"n2", "zen4"}}));
  const auto model = ModelStore({}, database).model();
  EXPECT_EQ(model->network->cluster.nodes()[0].type, "zen3");
  EXPECT_EQ(model->network->cluster.nodes()[1].type, "zen4");
  EXPECT_EQ(model->history_model->options.node_types.size(), 2);
}

TEST(StoredSensitivities, AreBoundedReplacedAndForgottenWithTheirUser) {
  db::Database database(":memory:");
  for (UnixTime time = 0; time < 250; ++time)
    db::save_sensitivity(database, {"ann", "", "program" + std::to_string(time), 2, time});
  db::save_sensitivity(database, {"bob", "large", "first", 2, 300});
  db::save_sensitivity(database, {"bob", "large", "second", 2, 301});
  const std::vector<MeasuredSensitivity> stored = db::load_sensitivities(database);
  EXPECT_EQ(stored.size(), db::max_sensitivities_per_user + 1);
  EXPECT_EQ(stored.front().program, "program50");
  EXPECT_EQ(stored.back().program, "second");
  db::forget_user(database, "ann", std::nullopt);
  EXPECT_EQ(db::load_sensitivities(database).size(), 1);
}

}  // namespace
}  // namespace sadvise
