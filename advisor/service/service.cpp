#include "advisor/service/service.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "advisor/protocol/advice.hpp"
#include "advisor/protocol/experiments.hpp"
#include "advisor/protocol/fabric.hpp"
#include "advisor/protocol/jobs.hpp"
#include "advisor/protocol/network.hpp"
#include "advisor/protocol/operations.hpp"
#include "advisor/protocol/overview.hpp"
#include "advisor/protocol/plugin.hpp"
#include "advisor/protocol/profile.hpp"
#include "advisor/protocol/reports.hpp"
#include "advisor/protocol/timings.hpp"
#include "advisor/service/audit.hpp"
#include "advisor/service/handlers.hpp"
#include "advisor/service/live/live.hpp"
#include "advisor/system/accounts.hpp"

namespace sadvise::service {
namespace {

enum class Access {
  anyone,
  /// It changes nothing, but shows more than a user's own jobs.
  reader,
  admin,
  /// An admin's request that brings data, and so may create a database file.
  import,
  /// Anyone's job, through the plugin. Only the daemon serves these.
  job
};

bool needs_admin(Access access) { return access == Access::admin || access == Access::import; }

/// "import links" for "/v1/import/links".
std::string in_words(std::string_view path) {
  std::string words(path.substr(std::string_view("/v1/").size()));
  std::ranges::replace(words, '/', ' ');
  return words;
}

/// What a reply says was changed. Those of plans and reports say nothing.
std::optional<std::string> change_in(const auto&) { return std::nullopt; }
std::optional<std::string> change_in(const protocol::Done& done) { return done.summary; }
std::optional<std::string> change_in(const protocol::StoredJobs& stored) {
  return fmt::format("Added {} jobs, and completed {}.", stored.added, stored.completed);
}

struct Entry {
  std::string_view path;
  Access access;
  std::string (*answer)(const std::string& body, const Context& context, Access access);
};

template <class Request>
std::string answer(const std::string& body, const Context& context, Access access) {
  const typename Request::Reply reply = handle(protocol::decode<Request>(body), context);
  if (const auto change = needs_admin(access) ? change_in(reply) : std::nullopt)
    audit(context, in_words(Request::path), *change);
  return protocol::encode(reply);
}

template <class Request>
constexpr Entry entry(Access access) {
  return {Request::path, access, answer<Request>};
}

constexpr std::array table{
    entry<protocol::Submit>(Access::job),
    entry<protocol::Order>(Access::job),
    entry<protocol::Launch>(Access::job),
    entry<protocol::ConfirmLaunch>(Access::job),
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

    entry<protocol::RunReplay>(Access::reader),
    entry<protocol::ListAudit>(Access::reader),
    entry<protocol::Examine>(Access::reader),

    entry<protocol::ImportTopology>(Access::import),
    entry<protocol::ImportRoutes>(Access::import),
    entry<protocol::ImportLinks>(Access::import),
    entry<protocol::ImportTimings>(Access::import),
    entry<protocol::ImportJobs>(Access::import),
    entry<protocol::Learn>(Access::import),

    entry<protocol::ResetNodes>(Access::admin),
    entry<protocol::PlanProbe>(Access::admin),
    entry<protocol::StoreProbe>(Access::admin),
    entry<protocol::PlanTimings>(Access::admin),
    entry<protocol::StoreTimings>(Access::admin),
    entry<protocol::Pause>(Access::admin),
    entry<protocol::Resume>(Access::admin),
    entry<protocol::Reload>(Access::admin),
    entry<protocol::NoteBackup>(Access::admin),
    entry<protocol::PruneJobs>(Access::admin),
    entry<protocol::ForgetUser>(Access::admin),
};

const Entry* find_entry(const std::string& path, bool in_daemon) {
  const auto* const found = std::ranges::find(table, path, &Entry::path);
  if (found != table.end() && (in_daemon || found->access != Access::job)) return found;
  throw Error(fmt::format("there is no request {:.80}", path), Fault::not_found);
}

void check_access(Access access, const Context& context) {
  const Config& config = context.config;
  const auto or_group = [](const std::string& group) {
    return group.empty() ? "" : " and the group " + group;
  };
  const std::string admins = fmt::format("root and {}{}", config.user, or_group(config.admin_group));
  if (needs_admin(access) && !context.caller.is_admin)
    throw Error(fmt::format("only {} may change anything in sadvise", admins), Fault::forbidden);
  if (access == Access::reader && !context.caller.sees_all_jobs())
    throw Error(fmt::format("only {}{} may see everyone's jobs and the daemon's affairs", admins,
                            or_group(config.reader_group)),
                Fault::forbidden);
}

std::string answer_job(const Entry& entry, const std::string& body, const Context& context) {
  Live& live = *context.live;
  const Clock::time_point begun_at = Clock::now();
  try {
    live.gate.admit_job(context.caller.user_id, begun_at);
  } catch (const Error&) {
    live.weights.close_any_lease();  // the job is submitted all the same, and must not meet one
    throw;
  }
  std::string reply = entry.answer(body, context, entry.access);
  const Clock::duration time = Clock::now() - begun_at;
  live.metrics.count_answer_to_job(time, !context.caller.is_waiting || time > context.config.deadline);
  return reply;
}

std::string answer_command(const Entry& entry, const std::string& body, const Context& context) {
  check_access(entry.access, context);
  const bool is_limited = context.live != nullptr && !context.caller.is_admin;
  const Gate::Ticket ticket =
      is_limited ? context.live->gate.admit_command(context.caller.user_id, Clock::now()) : nullptr;
  return entry.answer(body, context, entry.access);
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
      const bool may_create = find_entry(path, /*in_daemon=*/false)->access == Access::import;
      if (!may_create && !std::filesystem::exists(database)) {
        throw Error(fmt::format("there is no database {}; `sadvise import` makes one", database.string()),
                    Fault::not_found);
      }
      file = std::make_shared<LocalFile>(database, config);
    }
    return dispatch(path, body, {file->config, file->database, file->knowledge, nullptr, {getuid(), true}});
  };
}

protocol::Caller identify(std::uint32_t user_id, const std::string& path, const Config& config) {
  protocol::Caller caller{.user_id = user_id, .is_admin = user_id == 0 || user_id == getuid()};
  // A job must not wait for a directory server.
  const auto* const entry = std::ranges::find(table, path, &Entry::path);
  if (caller.is_admin || entry == table.end() || entry->access == Access::job) return caller;
  caller.is_admin = is_in_group(user_id, config.admin_group);
  caller.is_reader = is_in_group(user_id, config.reader_group);
  return caller;
}

std::string dispatch(const std::string& path, const std::string& body, const Context& context) {
  const Entry& entry = *find_entry(path, context.live != nullptr);
  const auto count = [&](std::string_view result) {
    if (context.live != nullptr) context.live->metrics.count_request(in_words(entry.path), result);
  };
  try {
    std::string reply = (entry.access == Access::job ? answer_job : answer_command)(entry, body, context);
    count("ok");
    return reply;
  } catch (const Error& error) {
    count(error.fault() == Fault::unavailable ? "unavailable" : "refused");
    throw;
  }
}

}  // namespace sadvise::service
