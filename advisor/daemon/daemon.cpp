#include "advisor/daemon/daemon.hpp"

#include <fmt/core.h>
#include <malloc.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <utility>

#include "advisor/daemon/requests/dispatch.hpp"
#include "advisor/jobs/steer/suspect_tier.hpp"
#include "advisor/jobs/steer/tier_at_start.hpp"
#include "advisor/learn/node_types.hpp"
#include "advisor/learn/outcome.hpp"
#include "advisor/queries/admin/audit.hpp"
#include "advisor/system/daemon_lock.hpp"
#include "advisor/system/files.hpp"
#include "db/maintenance_queries.hpp"

namespace sadvise::daemon {
namespace {

using namespace std::chrono_literals;

/// SQLite's locks and its promise to survive a crash hold only on a local disk.
const std::filesystem::path& on_local_disk(const std::filesystem::path& database) {
  if (const auto name =
          network_file_system(std::filesystem::exists(database) ? database : database.parent_path())) {
    throw Error(fmt::format(
        "cannot use the database {}: it is on {}, a network file system; set `database` to a local disk",
        database.string(), *name));
  }
  return database;
}

/// The spool shows that there was a database before. An admin who wants to begin afresh deletes both.
bool is_missing(const std::filesystem::path& database) {
  const bool has_content = std::filesystem::exists(database) && !std::filesystem::is_empty(database);
  if (!has_content)
    spdlog::warn("there is no database {}, so this daemon begins with an empty one", database.string());
  return !has_content && std::filesystem::exists(database.string() + ".spool");
}

}  // namespace

Daemon::Daemon(const Config& config, Controller controller)
    : controller_(std::move(controller)),
      lock_(lock_for_daemon(on_local_disk(config.database))),
      database_was_missing_(is_missing(config.database)),
      database_(config.database, [](const std::string& line) { spdlog::info("{}", line); }),
      models_(config, database_),
      refitter_(models_),
      service_(config, database_, controller_.read, controller_.set_weights, controller_.read_step),
      prober_(std::in_place, service_, models_, database_) {
  // Left alone, glibc raises this threshold, and each thread's arena then keeps the arrays of its last fit.
  mallopt(M_MMAP_THRESHOLD, 256 << 10);  // NOLINT(concurrency-mt-unsafe): it takes the allocator's lock
  if (database_was_missing_) {
    audit(queries::database_missing_action,
          "The database was gone, so this one began empty. To get it back, stop the daemon and run `sadvise "
          "db restore FILE`.");
  }
  spdlog::info("bringing the network's fit up to date; jobs get no advice until that is done");
  // So that the first request finds a model, a snapshot if Slurm is there, and the fitted history
  // unless it is long.
  models_.start_without_history();
  last_network_ = models_.model()->measured;
  service_.monitor.await_first_reading(2s);
  refitter_.await_first_fit(1s);
  start_selector_server();
  review_tier();
  service_.record_cluster_changes();
  update_database();
  // Apart, so that a slow or failing disk holds back neither the tier nor, if only the database is on it, the
  // spool.
  tier_thread_.emplace([this](const std::stop_token&) {
    selector_failures_.attempt([&] { selector_.prepare(); });
    review_tier();
    return update_interval;
  });
  spool_thread_.emplace([this](const std::stop_token&) {
    spool_failures_.attempt([&] {
      service_.record_cluster_changes();
      selector_.record_starts();
    });
    return update_interval;
  });
  if (service_.hints_directory) publisher_.emplace(models_, *service_.hints_directory);
  audit("start", fmt::format("Release {}, following {}, {}.", SADVISE_VERSION, service_.settings.describe(),
                             config.describe_modes()));
}

Context Daemon::context_of(const Config& config, const protocol::Caller& caller) {
  return {{config, database_, models_, service_.hints_directory, caller}, service_};
}

void Daemon::audit(const std::string& action, const std::string& detail) {
  const auto config = service_.settings.present();
  log_change(context_of(*config, {getuid(), true}), action, detail);
}

protocol::Caller Daemon::identify(std::uint32_t user_id, const std::string& path) {
  return daemon::identify(user_id, path, *service_.settings.present());
}

std::string Daemon::answer(const std::string& path, const std::string& body, const protocol::Caller& caller) {
  const auto config = service_.settings.present();
  return dispatch(path, body, context_of(*config, caller));
}

bool Daemon::only_reads(const std::string& path) {
  const std::optional<Access> access = access_to(path);
  return access == Access::anyone || access == Access::reader;
}

std::optional<std::string> Daemon::metrics() {
  if (!service_.settings.present()->metrics) return std::nullopt;
  return metrics_page_.render(service_, models_.model());
}

void Daemon::count_unsigned_request() { service_.metrics.count_request("unsigned", "refused"); }

void Daemon::update_database() {
  if (!file_failures_.last() || rewrites_.take(Clock::now()))
    file_failures_.attempt([&] { review_database_file(); });
  topology_failures_.attempt([&] {
    store_node_types();
    store_topology();
  });
  database_failures_.attempt([&] {
    store_jobs();
    if (service_.records.take_new_timings()) refitter_.note_new_timings();
    review_database_status();
  });
  jobs::DatabaseStatus database_status = service_.database_status();
  database_status.problem = file_failures_.last() ? file_failures_.last() : database_failures_.last();
  service_.set_database_status(std::move(database_status));
  return_free_memory();
}

void Daemon::finish() {
  selector_server_.reset();
  tier_thread_.reset();
  spool_thread_.reset();
  service_.record_cluster_changes();
  selector_.record_starts();
  prober_.reset();
}

void Daemon::review_database_file() {
  if (!database_.write_again_if_deleted()) return;
  const std::filesystem::path path = service_.settings.present()->database;
  spdlog::warn("the database {} was deleted while in use, and has been written again", path.string());
  audit("db rewritten", "The database was deleted while in use, and has been written again in full.");
  service_.database_was_rewritten = true;
  // Its lock may have been deleted with it. Closing the old descriptor first keeps it from releasing the new
  // lock.
  lock_.reset();
  lock_.emplace(lock_for_daemon(path));
}

void Daemon::start_selector_server() {
  if (!controller_.selector_socket)
    return service_.selector.set_socket_problem(controller_.selector_socket_problem);
  selector_failures_.attempt([&] { selector_.prepare(); });
  selector_server_.emplace(*controller_.selector_socket, selector_);
  // Otherwise weights could be changed in the moment before the selector's first report.
  const auto view = service_.monitor.latest();
  const Clock::time_point give_up = Clock::now() + (view && view->snapshot.has_selector_file ? 2s : 0s);
  while (!service_.selector.is_connected(Clock::now()) && Clock::now() < give_up)
    std::this_thread::sleep_for(10ms);
}

void Daemon::review_tier() {
  tier_failures_.attempt([&] {
    const auto view = service_.monitor.latest();
    if (!view) return;
    if (service_.pause.order() || service_.selector.is_connected(Clock::now()))
      return service_.weights.keep_tier({}, view->begun_at);
    jobs::review_tier(*view, *models_.model(), *service_.settings.present(), service_.weights);
  });
}

void Daemon::store_node_types() {
  const auto view = service_.monitor.latest();
  if (!view || !type_reviews_.take(Clock::now())) return;
  db::NodeTypes types;
  for (const SlurmNode& node : view->snapshot.nodes) types.emplace(node.name, type_of(node));
  if (types == node_types_) return;
  if (db::save_node_types(database_, types)) {
    models_.refit();
    models_.outdate_history();
  }
  node_types_ = std::move(types);
}

void Daemon::store_topology() {
  if (auto topology = controller_.take_topology()) unsaved_topology_ = std::move(topology);
  if (unsaved_topology_) {
    db::replace_topology(database_, db::TopologyOrigin::slurm, *unsaved_topology_);
    unsaved_topology_.reset();
    models_.refit();
  }
  const auto network = models_.model()->measured;
  if (std::exchange(last_network_, network) != network) refitter_.wake();
  if (network && std::exchange(last_routing_warning_, network->routing_warning) != network->routing_warning &&
      !network->routing_warning.empty())
    spdlog::warn("{}", network->routing_warning);
}

void Daemon::store_jobs() {
  const auto view = service_.monitor.latest();
  const auto config = service_.settings.present();
  const auto model = models_.model();
  std::optional<jobs::TierAtStart> tier;
  if (view) tier.emplace(*config, *model, view->snapshot, service_.weights.tier());
  const bool has_selector = service_.selector.is_connected(Clock::now());
  const jobs::JobRecordWriter::OnStart describe = [&](JobRecord& job) {
    predict_run_time(job, model->history());
    if (has_selector) {
      job.tier = {Action::none, ReasonCode::chosen_at_start};
    } else {
      tier->describe(job);
    }
  };
  if (service_.records.store(tier ? describe : nullptr) || models_.take_outdating()) refitter_.wake();
}

void Daemon::review_database_status() {
  if (Clock::now() - status_reviewed_at_ < 2s) return;
  service_.set_database_status(
      {.losses = db::load_losses(database_),
       .backed_up_at = db::last_time_of(database_, queries::backup_action),
       .found_missing_at = db::last_time_of(database_, queries::database_missing_action)});
  status_reviewed_at_ = Clock::now();
}

/// glibc would keep the peak of every thread's arena, as after a refit or a large report.
void Daemon::return_free_memory() {
  if (Clock::now() - memory_returned_at_ < 10s) return;
  malloc_trim(0);
  memory_returned_at_ = Clock::now();
}

}  // namespace sadvise::daemon
