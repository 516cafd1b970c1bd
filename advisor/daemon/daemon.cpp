#include "advisor/daemon/daemon.hpp"

#include <fmt/core.h>
#include <malloc.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <utility>

#include "advisor/service/audit.hpp"
#include "advisor/service/live/starts.hpp"
#include "advisor/service/live/tier.hpp"
#include "advisor/service/service.hpp"
#include "advisor/system/daemon_lock.hpp"
#include "advisor/system/files.hpp"
#include "db/upkeep_queries.hpp"

namespace sadvise::daemon {
namespace {

using namespace std::chrono_literals;
using service::Clock;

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
      database_(config.database),
      knowledge_(config, database_),
      learner_(knowledge_),
      live_(config, database_, controller_.read, controller_.set_weights),
      prober_(live_, knowledge_, database_) {
  if (database_was_missing_) {
    audit(service::database_missing_action,
          "The database was gone, so this one began empty. To get it back, stop the daemon and run `sadvise "
          "db restore FILE`.");
  }
  // So that the first request finds a model, a snapshot if Slurm is there, and the lessons of a history
  // unless it is long.
  knowledge_.start_without_lessons();
  last_network_ = knowledge_.model()->measured;
  live_.monitor.await_first_reading(2s);
  learner_.await_first_fit(1s);
  keep_books();
  if (live_.hints_directory) publisher_.emplace(knowledge_, *live_.hints_directory);
  audit("start", fmt::format("Release {}, following {}, in mode {}.", SADVISE_VERSION,
                             live_.settings.describe(), name_of(config.policy.mode)));
}

void Daemon::audit(const std::string& action, const std::string& detail) {
  const auto config = live_.settings.present();
  service::audit({*config, database_, knowledge_, &live_, {getuid(), true}}, action, detail);
}

protocol::Caller Daemon::identify(std::uint32_t user_id, const std::string& path) {
  return service::identify(user_id, path, *live_.settings.present());
}

std::string Daemon::answer(const std::string& path, const std::string& body, const protocol::Caller& caller) {
  const auto config = live_.settings.present();
  return service::dispatch(path, body, {*config, database_, knowledge_, &live_, caller});
}

std::optional<std::string> Daemon::metrics() {
  if (!live_.settings.present()->metrics) return std::nullopt;
  return metrics_page_.render(live_, knowledge_.model());
}

void Daemon::note_unsigned_request() { live_.metrics.count_request("unsigned", "refused"); }

void Daemon::keep_books() {
  // Apart, so that a failing database does not keep the tier standing, nor jobs out of the spool.
  tier_failures_.attempt([&] { review_tier(); });
  if (!file_failures_.last() || rewrites_.take(Clock::now()))
    file_failures_.attempt([&] { review_database_file(); });
  topology_failures_.attempt([&] { store_topology(); });
  database_failures_.attempt([&] {
    store_jobs();
    review_books();
  });
  service::Books books = live_.books();
  books.problem = file_failures_.last() ? file_failures_.last() : database_failures_.last();
  live_.set_books(std::move(books));
  return_free_memory();
}

void Daemon::review_database_file() {
  if (!database_.write_again_if_deleted()) return;
  const std::filesystem::path path = live_.settings.present()->database;
  spdlog::warn("the database {} was deleted while in use, and has been written again", path.string());
  audit("db rewritten", "The database was deleted while in use, and has been written again in full.");
  live_.database_was_rewritten = true;
  // Its lock may have been deleted with it. Closing the old descriptor first keeps it from releasing the new
  // lock.
  lock_.reset();
  lock_.emplace(lock_for_daemon(path));
}

void Daemon::review_tier() {
  const auto view = live_.monitor.latest();
  if (!view) return;
  if (live_.pause.order()) return live_.weights.keep_tier({}, view->begun_at);
  service::review_tier(*view, *knowledge_.model(), *live_.settings.present(), live_.weights);
}

void Daemon::store_topology() {
  if (auto topology = controller_.take_topology()) unsaved_topology_ = std::move(topology);
  if (unsaved_topology_) {
    db::replace_topology(database_, db::TopologyOrigin::slurm, *unsaved_topology_);
    unsaved_topology_.reset();
    knowledge_.refit();
  }
  const auto network = knowledge_.model()->measured;
  if (std::exchange(last_network_, network) != network) learner_.wake();
  if (network && std::exchange(last_misfit_, network->misfit) != network->misfit && !network->misfit.empty())
    spdlog::warn("{}", network->misfit);
}

void Daemon::store_jobs() {
  const auto view = live_.monitor.latest();
  const auto config = live_.settings.present();
  const auto model = knowledge_.model();
  std::optional<service::Starts> starts;
  if (view) {
    if (std::exchange(last_view_at_, view->begun_at) != view->begun_at) live_.ledger.see(view->snapshot);
    starts.emplace(*config, *model, view->snapshot, live_.weights.tier());
  }
  const service::Ledger::OnStart describe = [&](JobRecord& job) { starts->describe(job); };
  if (live_.ledger.store(starts ? describe : nullptr)) learner_.wake();
}

void Daemon::review_books() {
  if (Clock::now() - books_reviewed_at_ < 2s) return;
  live_.set_books({.losses = db::load_losses(database_),
                   .backed_up_at = db::last_time_of(database_, service::backup_action),
                   .found_missing_at = db::last_time_of(database_, service::database_missing_action)});
  books_reviewed_at_ = Clock::now();
}

/// glibc would keep the peak of every thread's arena, as after a refit or a large report.
void Daemon::return_free_memory() {
  if (Clock::now() - memory_returned_at_ < 10s) return;
  malloc_trim(0);
  memory_returned_at_ = Clock::now();
}

}  // namespace sadvise::daemon
