#include <fmt/core.h>
#include <gmock/gmock.h>

#include "advisor/formats/measurements/links_csv.hpp"
#include "advisor/learn/model_store.hpp"
#include "models/network/fit/readings.hpp"
#include "tests/support/clusters.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/findings.hpp"

namespace sadvise {
namespace {

using testing::described;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

class StoredNetwork : public ::testing::Test {
 protected:
  StoredNetwork() { set_topology(testing::two_level_tree({4, 4, 4})); }

  void set_topology(const Topology& topology) {
    db::replace_topology(database, db::TopologyOrigin::imported, topology);
  }

  /// Stores a file, and fits it.
  Model import(const std::string& content) {
    const Network network =
        Network::from_topology(db::load_topology(database, db::TopologyOrigin::imported).value());
    db::add_survey(database, {Source::imported, ++now, read_links({"links.csv", content}, network)});
    return fit_network(config, database);
  }

  /// All pairs, with the last two cells that `cells` gives, or else sound ones.
  static std::string all_pairs(const std::function<const char*(int, int)>& cells) {
    std::string text = "source,destination,latency_us,bandwidth_mb_s\n";
    for (int from = 1; from <= 12; ++from) {
      for (int to = 1; to <= 12; ++to) {
        const char* const given = cells(from, to);
        if (from != to) text += fmt::format("n{},n{},{}\n", from, to, given != nullptr ? given : "1,100");
      }
    }
    return text;
  }

  Config config;
  db::Database database{":memory:"};
  UnixTime now = 0;
};

TEST_F(StoredNetwork, EveryWayToWriteADeadPairIsOneFaultOfALink) {
  for (const char* const dead : {"0,0", "1,0", "1,0.0", "1,", ",", "NaN,nan", "1,-nan", "inf,0", "-1,-1",
                                 "N/A,#N/A", "timeout,-", "1,1e-300"}) {
    const Model model =
        import(all_pairs([&](int from, int to) { return from == 9 && to == 2 ? dead : nullptr; }));
    EXPECT_THAT(described(model.network_findings), ElementsAre("link n2-n9 bandwidth")) << dead;
    EXPECT_EQ(model.network_findings.at(0).since, 1);
  }
  EXPECT_THAT(described(import(all_pairs([](int, int) { return nullptr; })).network_findings),
              ElementsAre("link n2-n9 bandwidth 1 to 13"));
}

TEST_F(StoredNetwork, WhatWasNotMeasuredIsNotDead) {
  EXPECT_THAT(import(all_pairs([](int, int) { return "1,"; })).network_findings, IsEmpty());
  EXPECT_THAT(import(all_pairs([](int, int) { return ",100"; })).network_findings, IsEmpty());
  EXPECT_THAT(
      import(all_pairs([](int from, int to) { return from > to ? "nan,nan" : nullptr; }) + "n1,n1,0,0\n")
          .network_findings,
      IsEmpty());
  EXPECT_THAT(testing::error_of([&] { import(all_pairs([](int, int) { return nullptr; }) + "n1,n2,1");
}),
              ::testing::HasSubstr("links.csv:134: the file ends within the row"));
}

TEST_F(StoredNetwork, NoSlowdownIsAbsurd) {
  const Model model =
      import(all_pairs([](int from, int to) { return from == 3 || to == 3 ? "1e7,0.001" : nullptr; }));
  ASSERT_THAT(described(model.network_findings), ElementsAre("node n3 bandwidth", "node n3 latency"));
  for (const Finding& finding : model.network_findings) EXPECT_EQ(finding.slowdown, max_slowdown);
  EXPECT_NEAR(model.measured->cluster.nodes()[2].slowdown.value().value, max_slowdown, 1e-6);
}

std::string all_figures_of(const Model& model) {
  std::string text;
  const auto add = [&](const Figure& figure) {
    text += fmt::format("{} {} {} {}\n", figure.value, figure.uncertainty, name_of(figure.source),
                        figure.measured_at.value_or(-1));
  };
  for (const Link& link : model.measured->cluster.links()) {
    add(link.latency_seconds);
    add(link.seconds_per_byte);
  }
  for (const Node& node : model.measured->cluster.nodes()) text += name_of(node.verdict);
  for (const Finding& each : model.network_findings) {
    text += fmt::format("{} {} {} {} {} {}\n", each.name, each.since, each.cleared_at.value_or(-1),
                        each.last_good_at.value_or(-1), each.slowdown.value_or(-1), each.evidence);
  }
  return text;
}

TEST_F(StoredNetwork, AFitThatGoesOnFromTheStoredOneEqualsAFitFromTheStart) {
  import(all_pairs([](int, int) { return nullptr;
}));
  import(all_pairs([](int from, int to) { return from == 3 || to == 3 ? "30,20" : nullptr;
  }));
  db::reset_parts(database, {"n3"}, ++now);
  fit_network(config, database);
  const auto with_faults = [](int from, int to) -> const char* {
    if (from * to == 132) return "0,0";
    return (from <= 4) != (to <= 4) ? "1,15" : nullptr;
  };
  import(all_pairs(with_faults));
  import(all_pairs(with_faults));
  const Model continued = fit_network(config, database);
  EXPECT_THAT(described(continued.network_findings),
              ElementsAre("node n3 bandwidth 2 to 3", "node n3 latency 2 to 3", "link leaf1-spine bandwidth",
                          "link n11-n12 bandwidth"));
  EXPECT_EQ(continued.network_findings.at(2).since, 4);

  // Another topology is fitted afresh, and so is this one afterwards.
  set_topology(testing::two_level_tree({2, 2}));
  EXPECT_THAT(described(fit_network(config, database).network_findings),
              ElementsAre("node n3 bandwidth 2 to 3", "node n3 latency 2 to 3"));
  set_topology(testing::two_level_tree({4, 4, 4}));
  EXPECT_EQ(all_figures_of(fit_network(config, database)), all_figures_of(continued));
  }

  }  // namespace
  }  // namespace sadvise
