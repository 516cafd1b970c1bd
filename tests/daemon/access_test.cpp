#include <gmock/gmock.h>

#include <map>

#include "advisor/daemon/requests/dispatch.hpp"
#include "advisor/queries/routes.hpp"

namespace sadvise::daemon {
namespace {

TEST(Requests, EveryReleasedOneKeepsItsAccess) {
  const std::map<Access, std::vector<std::string>> paths{
      {Access::job, {"submit", "order", "launch", "confirm", "finish", "profile"}},
      {Access::anyone,
       {"status", "nodes", "links", "place", "collectives", "environment", "jobs", "job", "job/compare",
        "node", "report/variability", "report/accuracy", "report/regressions", "report/benefit",
        "report/coverage", "report/overview", "routes", "sensitivity/plan"}},
      {Access::reader, {"replay", "audit", "doctor"}},
      {Access::import,
       {"import/topology", "import/routes", "import/links", "import/timings", "import/jobs", "learn"}},
      {Access::admin,
       {"node/reset", "probe/plan", "probe/store", "timings/plan", "timings/store", "pause", "resume",
        "reload", "db/backup", "db/prune", "db/forget"}}};
  for (const auto& [access, its_paths] : paths) {
    for (const std::string& path : its_paths) EXPECT_EQ(access_to("/v1/" + path), access) << path;
  }
}

TEST(Requests, AQueryHasOnePathAndTheSameAccessInTheDaemon) {
  for (const queries::Route& query : queries::routes()) {
    EXPECT_EQ(std::ranges::count(queries::routes(), query.path, &queries::Route::path), 1) << query.path;
    EXPECT_EQ(access_to(std::string(query.path)), query.access) << query.path;
  }
}

}  // namespace
}  // namespace sadvise::daemon
