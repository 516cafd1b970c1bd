#include "advisor/queries/routes.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "advisor/queries/admin/audit.hpp"
#include "advisor/queries/reports/report.hpp"

// Each file of handlers defines the function that is named here.
// clang-format off
#define SADVISE_QUERIES(ROUTES) \
  ROUTES(doctor_routes) \
  ROUTES(operations_routes) \
  ROUTES(status_routes) \
  ROUTES(collectives_routes) \
  ROUTES(environment_routes) \
  ROUTES(place_routes) \
  ROUTES(faults_routes) \
  ROUTES(jobs_routes) \
  ROUTES(overview_routes) \
  ROUTES(replay_routes) \
  ROUTES(benchmarks_routes) \
  ROUTES(sensitivity_routes) \
  ROUTES(fabric_routes) \
  ROUTES(imports_routes) \
  ROUTES(links_routes) \
  ROUTES(resets_routes) \
  ROUTES(verify_routes) \
  ROUTES(nodes_routes) \
  ROUTES(probe_routes)
// clang-format on

namespace sadvise::queries {

#define SADVISE_DECLARE(its_routes) Routes its_routes();
SADVISE_QUERIES(SADVISE_DECLARE)
#undef SADVISE_DECLARE

namespace {

struct LocalFile {
  LocalFile(const std::filesystem::path& path, Config settings, const db::Database::Notify& notify)
      : config(std::move(settings)),
        database(path, notify),
        // A command advises no running job.
        models(config, database, {.profiles_for_advice = 0}),
        hints_directory(HintsDirectory::open(config.hints_directory)) {}

  std::string answer(const Route& route, const std::string& body) {
    const Context context{config, database, models, hints_directory, {getuid(), true}};
    protocol::Answer result = route.answer(body, context);
    try {
      if (result.change) audit(context, protocol::request_name(route.path), *result.change);
    } catch (const Error&) {
      // The change stands, and the caller is told of it.
    }
    return std::move(result.body);
  }

  const Config config;
  db::Database database;
  ModelStore models;
  const std::optional<HintsDirectory> hints_directory;
};

}  // namespace

const Routes& routes() {
  static const Routes all = [] {
    Routes joined;
#define SADVISE_CALL(its_routes) its_routes(),
    for (const Routes& some : {SADVISE_QUERIES(SADVISE_CALL)})
      joined.insert(joined.end(), some.begin(), some.end());
#undef SADVISE_CALL
    for (const Report& report : all_reports()) joined.push_back(report.route);
    return joined;
  }();
  return all;
}

const Route& route_to(const std::string& path) {
  if (const Route* const found = protocol::find_route(routes(), path)) return *found;
  throw Error(fmt::format("there is no request {:.80}", path), Fault::not_found);
}

protocol::Transport open_in_process(const std::filesystem::path& database, Config config,
                                    db::Database::Notify notify) {
  return [database, config = std::move(config), notify = std::move(notify),
          file = std::shared_ptr<LocalFile>()](const std::string& path, const std::string& body) mutable {
    const Route& route = route_to(path);
    if (!file) {
      if (route.access != Access::import && !std::filesystem::exists(database)) {
        throw Error(fmt::format("there is no database {}; `sadvise import` makes one", database.string()),
                    Fault::not_found);
      }
      file = std::make_shared<LocalFile>(database, config, notify);
    }
    return file->answer(route, body);
  };
}

}  // namespace sadvise::queries
