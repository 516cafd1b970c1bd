#include "advisor/protocol/overview.hpp"

#include <gmock/gmock.h>

#include "advisor/protocol/reports.hpp"
#include "advisor/queries/routes.hpp"
#include "advisor/system/accounts.hpp"
#include "db/job_queries.hpp"
#include "tests/support/errors.hpp"

namespace sadvise::queries {
namespace {

TEST(Overview, AnUnconfirmedSuspectKeepsItsJsonKey) {
  const std::string json =
      protocol::encode(protocol::Overview{.suspects = {{.name = "n1", .is_unconfirmed = true}}});
  EXPECT_THAT(json, ::testing::HasSubstr(R"("is_doubtful":true)"));
  EXPECT_TRUE(protocol::decode<protocol::Overview>(json).suspects.at(0).is_unconfirmed);
}

TEST(Overview, AUserGetsOnlyTheirOwnRuns) {
  constexpr std::uint32_t member = 61234;
  const Config config;
  db::Database database(":memory:");
  for (int id = 0; id < 200; ++id) {
    const bool is_own = id % 4 == 0;
    db::save_job(database, {.id = std::to_string(id),
                            .user = user_name(is_own ? member : 0),
                            .state = "COMPLETED",
                            .started_at = id * 86400,
                            .elapsed_seconds = (is_own ? 100 : 5000) + id % 7,
                            .nodes = "n1",
                            .node_count = 1});
  }
  ModelStore models(config, database);
  const auto as = [&](protocol::Caller caller) -> protocol::Transport {
    return [&, caller](const std::string& path, const std::string& body) {
      return route_to(path).answer(body, {config, database, models, std::nullopt, caller}).body;
    };
  };

  EXPECT_EQ(protocol::call(as({.is_admin = true}), protocol::ReportOverview{}).runs, 200);
  const protocol::Overview own = protocol::call(as({member}), protocol::ReportOverview{});
  EXPECT_EQ(own.runs, 50);
  EXPECT_EQ(own.user, user_name(member));
  EXPECT_THAT(protocol::call(as({member}), protocol::ReportAccuracy{.with_sample = true}).sample,
              ::testing::AllOf(
                  ::testing::SizeIs(::testing::AllOf(::testing::Ge(40), ::testing::Le(50))),
                  ::testing::Each(::testing::Field(&PredictedRun::elapsed_seconds, ::testing::Lt(200)))));
  EXPECT_THAT(
      testing::error_of([&] { protocol::call(as({member}), protocol::ReportOverview{user_name(0)}); }),
      ::testing::HasSubstr("another user's jobs"));
}

}  // namespace
}  // namespace sadvise::queries
