#include "advisor/service/service.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "advisor/protocol/advice.hpp"
#include "advisor/protocol/experiments.hpp"
#include "advisor/protocol/fabric.hpp"
#include "advisor/protocol/jobs.hpp"
#include "advisor/protocol/network.hpp"
#include "advisor/protocol/overview.hpp"
#include "advisor/protocol/plugin.hpp"
#include "advisor/protocol/profile.hpp"
#include "advisor/protocol/reports.hpp"
#include "advisor/protocol/timings.hpp"
#include "advisor/service/handlers.hpp"
#include "advisor/service/live/live.hpp"

namespace sadvise::service {
namespace {

enum class Access {
  anyone,
  admin,
  /// It changes nothing, but shows everyone's jobs.
  admin_reading,
  /// Anyone's job, through the plugin. Only the daemon serves these.
  job
};

struct Entry {
  std::string_view path;
  Access access;
  std::string (*answer)(const std::string& body, const Context& context);
};

template <class Request>
constexpr Entry entry(Access access) {
  return {Request::path, access, [](const std::string& body, const Context& context) {
            return protocol::encode(handle(protocol::decode<Request>(body), context));
          }};
}

constexpr std::array table{
    entry<protocol::Submit>(Access::job),
    entry<protocol::Order>(Access::job),
    entry<protocol::Launch>(Access::job),
    entry<protocol::FinishStep>(Access::job),
    entry<protocol::StoreProfile>(Access::job),

    entry<protocol::GetStatus>(Access::anyone),
    entry<protocol::ListNodes>(Access::anyone),
    entry<protocol::ListLinks>(Access::anyone),
    entry<protocol::Place>(Access::anyone),
    entry<protocol::ChooseCollectives>(Access::anyone),
    entry<protocol::GetEnvironment>(Access::anyone),
    entry<protocol::ListJobs>(Access::anyone),
    entry<protocol::GetJob>(Access::anyone),
    entry<protocol::CompareJobs>(Access::anyone),
    entry<protocol::GetNode>(Access::anyone),
    entry<protocol::ReportVariability>(Access::anyone),
    entry<protocol::ReportAccuracy>(Access::anyone),
    entry<protocol::ReportRegressions>(Access::anyone),
    entry<protocol::ReportBenefit>(Access::anyone),
    entry<protocol::ReportCoverage>(Access::anyone),
    entry<protocol::ReportOverview>(Access::anyone),
    entry<protocol::ReportRoutes>(Access::anyone),
    entry<protocol::PlanLoad>(Access::anyone),
    entry<protocol::RunReplay>(Access::admin_reading),

    entry<protocol::ImportTopology>(Access::admin),
    entry<protocol::ImportRoutes>(Access::admin),
    entry<protocol::ImportLinks>(Access::admin),
    entry<protocol::ImportTimings>(Access::admin),
    entry<protocol::ImportJobs>(Access::admin),
    entry<protocol::Learn>(Access::admin),
    entry<protocol::ResetNodes>(Access::admin),
    entry<protocol::PlanProbe>(Access::admin),
    entry<protocol::StoreProbe>(Access::admin),
    entry<protocol::PlanTimings>(Access::admin),
    entry<protocol::StoreTimings>(Access::admin),
};

const Entry* find_entry(const std::string& path, bool in_daemon) {
  const auto* const found = std::ranges::find(table, path, &Entry::path);
  if (found != table.end() && (in_daemon || found->access != Access::job)) return found;
  throw Error(fmt::format("there is no request {:.80}", path), Fault::not_found);
}

struct LocalFile {
  LocalFile(const std::filesystem::path& path, Config settings)
      : config(std::move(settings)), database(path), knowledge(config, database) {}

  const Config config;
  db::Database database;
  Knowledge knowledge;
};

}  // namespace

protocol::Transport open_in_process(const std::filesystem::path& database, Config config) {
  return [database, config = std::move(config), file = std::shared_ptr<LocalFile>()](
             const std::string& path, const std::string& body) mutable {
    if (!file) {
      const bool may_create = find_entry(path, /*in_daemon=*/false)->access == Access::admin;
      if (!may_create && !std::filesystem::exists(database)) {
        throw Error(fmt::format("there is no database {}; `sadvise import` makes one", database.string()),
                    Fault::not_found);
      }
      file = std::make_shared<LocalFile>(database, config);
    }
    return dispatch(path, body, {file->config, file->database, file->knowledge, nullptr, {getuid(), true}});
  };
}

std::string dispatch(const std::string& path, const std::string& body, const Context& context) {
  const Entry* const found = find_entry(path, context.live != nullptr);
  if (found->access == Access::admin && !context.caller.is_admin) {
    throw Error(fmt::format("only root and {} may change what sadvise knows", context.config.user),
                Fault::forbidden);
  }
  if (found->access == Access::admin_reading && !context.caller.is_admin) {
    throw Error(fmt::format("only root and {} may see everyone's jobs", context.config.user),
                Fault::forbidden);
  }
  if (found->access == Access::job) ++context.live->requests_from_jobs;
  return found->answer(body, context);
}

}  // namespace sadvise::service
