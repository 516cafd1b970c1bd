#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <set>

#include "advisor/daemon/requests/context.hpp"
#include "advisor/daemon/requests/slurm_checks.hpp"
#include "advisor/decide/nodes/probe_choice.hpp"
#include "advisor/decide/nodes/weights.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "advisor/protocol/operations.hpp"
#include "advisor/queries/admin/audit.hpp"
#include "db/maintenance_queries.hpp"
#include "models/core/plural.hpp"

namespace sadvise::daemon {
namespace {

using protocol::Check;
using protocol::Result;

using queries::day_seconds;

Check check_release(const protocol::RunDoctor& request, const jobs::JobService& service) {
  if (request.version != SADVISE_VERSION)
    return {"daemon", Result::warning,
            fmt::format("it is release {}, and this command {}; upgrade the daemon first", SADVISE_VERSION,
                        request.version)};
  if (const auto pause = service.pause.order())
    return {"daemon", Result::warning, fmt::format("{} has paused it: {}", pause->user, pause->reason)};
  try {
    if (service.settings.is_outdated())
      return {"daemon", Result::warning, "its configuration file has changed; run `sadvise reload`"};
  } catch (const Error& error) {
    return {"daemon", Result::warning, fmt::format("it could not reload: {}", error.what())};
  }
  return {"daemon", Result::ok,
          fmt::format("release {}, following {}", SADVISE_VERSION, service.settings.describe())};
}

Check check_clock(UnixTime sent_at) {
  constexpr UnixTime tolerated_seconds = 5;
  const UnixTime apart = std::abs(std::time(nullptr) - sent_at);
  if (apart <= tolerated_seconds) return {"clock", Result::ok, "this host and the daemon's agree"};
  return {
      "clock", Result::warning,
      fmt::format("this host and the daemon's are {} s apart; MUNGE refuses requests beyond 300 s", apart)};
}

std::optional<Check> check_deletion(db::Database& database, const jobs::JobService& service) {
  // The shipped timer has replaced every backup after a week.
  const UnixTime now = std::time(nullptr);
  if (const auto time = db::last_time_of(database, queries::database_missing_action);
      time && now - *time < 7 * day_seconds) {
    return Check{
        "database", Result::warning,
        fmt::format("it was missing at a start {} ago, and began empty; stop the daemon and run `sadvise db "
                    "restore FILE`, before newer backups replace the old ones",
                    quantity((now - *time) / 3600, "hour"))};
  }
  if (service.database_was_rewritten) {
    return Check{
        "database", Result::warning,
        "it was deleted while in use, and the daemon has written it again; restart the daemon, since its "
        "spool and journals may be gone too"};
  }
  return std::nullopt;
}

/// For a database whose content is sound.
Check check_database_file(const Context& context) {
  if (const auto problem = context.service.database_status().problem)
    return {"database", Result::failed, *problem};
  std::error_code cause;
  const std::uintmax_t bytes = std::filesystem::file_size(context.config.database, cause);
  if (cause) return {"database", Result::failed, "its file has just been deleted: " + cause.message()};
  if (const auto deletion = check_deletion(context.database, context.service)) return *deletion;
  const std::uintmax_t free_bytes = std::filesystem::space(context.config.database).available;
  const std::string sizes = fmt::format("{} MB, with {} MB free", bytes / 1'000'000, free_bytes / 1'000'000);
  if (free_bytes < 2 * bytes)
    return {"database", Result::warning, sizes + ", too little for the backup before an upgrade"};
  return {"database", Result::ok, "sound; " + sizes};
}

Check check_selector(const Snapshot& snapshot, const jobs::SelectorState& selector) {
  if (selector.is_connected(Clock::now())) {
    const auto [starts, decided, moved, missed] = selector.counts();
    const std::string counts = fmt::format("connected; of {}, {} decided, {} moved and {} missed",
                                           quantity(starts, "start"), decided, moved, missed);
    if (missed < 20 || missed * 4 < decided) return {"selector", Result::ok, counts};
    return {"selector", Result::warning,
            counts + "; the daemon was absent or slower than select_deadline_ms, or jobs started in bursts"};
  }
  if (!snapshot.has_selector_file)
    return {"selector", Result::ok,
            "not in PluginDir on the daemon's host, so queued jobs keep Slurm's nodes"};
  if (const auto problem = selector.socket_problem())
    return {"selector", Result::failed, "the daemon " + *problem};
  return {"selector", Result::warning,
          "it is in PluginDir, but does not report; restart slurmctld, run the daemon on its host, and see "
          "its log"};
}

/// A lease lowers a weight by one and the tier raises one, and neither may reach another class's value.
Check check_weights(const Snapshot& snapshot, const jobs::JobService& service) {
  if (service.selector.is_connected(Clock::now()))
    return {"weights", Result::ok, "none is changed while the selector is connected"};
  if (!service.weights.can_be_set())
    return {"weights", Result::warning,
            "the daemon has no privileged child, so it chooses no nodes; start it as root"};
  std::set<std::uint32_t> weights;
  for (const SlurmNode& node : snapshot.nodes) weights.insert(node.weight);
  if (weights.contains(0))
    return {"weights", Result::warning, "nodes of weight 0 cannot be preferred; give them 1 or more"};
  const auto close = std::ranges::adjacent_find(
      weights, [](std::uint32_t low, std::uint32_t high) { return high - low < 3; });
  if (close != weights.end())
    return {
        "weights", Result::warning,
        fmt::format("the site's weights {} and {} are too close to steer between; space them 3 or more apart",
                    *close, *std::next(close))};
  return {
      "weights", Result::ok,
      fmt::format("the site's {} leave room to steer", weights.size() == 1 ? "equal weights" : "classes")};
}

Check check_partitions(const Snapshot& snapshot, const Config& config, bool has_selector) {
  NameSet steering;
  for (const SlurmPartition& partition : snapshot.partitions) {
    const Policy policy = config.policy_for(partition.name);
    if (policy.mode == Mode::apply && policy.placement) steering.insert(partition.name);
  }
  for (const auto& entry : config.partitions) {
    const std::string& name = entry.first;
    if (std::ranges::count(snapshot.partitions, name, &SlurmPartition::name) == 0)
      return {"partitions", Result::warning, fmt::format("Slurm has no partition '{}'", name)};
    if (!has_selector && steering.contains(name) &&
        std::ranges::none_of(snapshot.nodes, [&](const SlurmNode& node) {
          return std::ranges::count(node.partitions, name) > 0 && is_only_in(node, steering);
        })) {
      return {
          "partitions", Result::warning,
          fmt::format("no job in {} can be steered: its nodes are also in partitions that do not allow that",
                      name)};
    }
  }
  return {"partitions", Result::ok, "Slurm has all that the configuration names"};
}

std::vector<std::string> partitions_to_look_at(const std::string& asked, const Snapshot& snapshot,
                                               const Config& config) {
  if (!asked.empty()) return {asked};
  std::vector<std::string> applied;
  std::vector<std::string> by_default;
  for (const SlurmPartition& partition : snapshot.partitions) {
    if (partition.up && config.policy_for(partition.name).mode == Mode::apply)
      applied.push_back(partition.name);
    if (partition.is_default) by_default.push_back(partition.name);
  }
  return applied.empty() ? by_default : applied;
}

protocol::PartitionNodes partition_nodes_of(const std::string& partition, const Snapshot& snapshot) {
  const std::vector<std::string> idle = idle_nodes_of(snapshot, partition);
  const std::set<std::string> is_idle(idle.begin(), idle.end());
  std::vector<std::string> others;
  for (const SlurmNode& node : snapshot.nodes) {
    if (std::ranges::count(node.partitions, partition) > 0 && !is_idle.contains(node.name))
      others.push_back(node.name);
  }
  return {partition, compress_hostlist(idle), compress_hostlist(others)};
}

Check check_questions(const jobs::JobService& service, const Config& config) {
  if (config.off_everywhere()) return {"requests", Result::ok, "the mode is off everywhere, so no job asks"};
  // A few jobs come from clients that load no plugin, such as scrontab and slurmrestd.
  const auto [jobs, host] = service.unasked_jobs.lately(Clock::now());
  const std::string comparison =
      fmt::format("{} of the last {} on several nodes reached Slurm without asking", jobs.unasked,
                  quantity(jobs.jobs, "job"));
  if (jobs.unasked >= 3 && jobs.unasked * 10 > jobs.jobs) {
    return {"requests", jobs.unasked >= 10 && jobs.unasked * 2 > jobs.jobs ? Result::failed : Result::warning,
            fmt::format(
                "{}, most from {}; that host may lack the plugin, or be too loaded to ask within deadline_ms",
                comparison, host)};
  }
  const jobs::Metrics::Counts counts = service.metrics.counts();
  const std::string since = fmt::format(
      "{} since the daemon's start, of which {} {} late; {} on several nodes {} ended",
      quantity(counts.answers, "request"), counts.late_answers, counts.late_answers == 1 ? "was" : "were",
      quantity(counts.parallel_jobs, "job"), counts.parallel_jobs == 1 ? "has" : "have");
  if (counts.answers == 0 && counts.parallel_jobs > 0)
    return {"requests", Result::warning, "the plugin does not ask: " + since};
  return {"requests", counts.late_answers * 10 > counts.answers ? Result::warning : Result::ok,
          since + "; " + comparison};
}

std::optional<Check> check_preload(const jobs::IncompleteNodes& incomplete) {
  std::vector<std::string> nodes;
  std::uint32_t newest_job = 0;
  for (const auto& [node, job] : incomplete.jobs_by_node()) {
    nodes.push_back(node);
    newest_job = std::max(newest_job, job);
  }
  if (nodes.empty()) return std::nullopt;
  return Check{
      "preload", Result::warning,
      fmt::format("some ranks of job {} lacked it, so jobs on {} go without; install the plugin's package "
                  "on each, and run `sadvise reload`",
                  newest_job, sorted_hostlist(nodes))};
}

protocol::DoctorFindings answer_doctor(const protocol::RunDoctor& request, const Context& context) {
  protocol::DoctorFindings reply = queries::examine(request, context);
  std::vector<Check>& checks = reply.checks;
  if (checks.front().result == Result::ok) checks.front() = check_database_file(context);
  checks.insert(checks.begin(), {check_release(request, context.service), check_clock(request.sent_at)});
  if (const auto problem = context.service.hints_problem()) {
    checks.push_back(
        {"hints", Result::failed,
         fmt::format("the daemon {}; until {} can write there, no new hint is given and `sadvise node check` "
                     "repeats old verdicts",
                     *problem, context.config.user)});
  }
  if (const auto preload = check_preload(context.service.incomplete_nodes)) checks.push_back(*preload);

  const auto view = context.service.monitor.fresh(std::chrono::seconds(5));
  if (!view) {
    checks.push_back(check_unread_slurm(context.service));
    return reply;
  }
  const Snapshot& snapshot = view->snapshot;
  const bool has_selector = context.service.selector.is_connected(Clock::now());
  std::ranges::move(
      check_slurm(snapshot, context.config, has_selector, context.service.monitor.usual_period()),
      std::back_inserter(checks));
  checks.insert(checks.end(),
                {check_selector(snapshot, context.service.selector), check_weights(snapshot, context.service),
                 check_questions(context.service, context.config)});
  if (!context.config.partitions.empty())
    checks.push_back(check_partitions(snapshot, context.config, has_selector));
  for (const std::string& partition : partitions_to_look_at(request.partition, snapshot, context.config))
    reply.lookouts.push_back(partition_nodes_of(partition, snapshot));
  return reply;
}

}  // namespace

Routes doctor_routes() { return {route(Access::reader, answer_doctor)}; }

}  // namespace sadvise::daemon
