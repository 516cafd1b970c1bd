#include "advisor/daemon/daemon.hpp"

#include <spdlog/spdlog.h>

#include <csignal>
#include <utility>

#include "advisor/daemon/cluster_reader.hpp"
#include "advisor/daemon/privileges.hpp"
#include "advisor/http/server.hpp"
#include "advisor/service/live/learner.hpp"
#include "advisor/service/live/live.hpp"
#include "advisor/service/live/starts.hpp"
#include "advisor/service/live/tier.hpp"
#include "advisor/service/service.hpp"

namespace sadvise::daemon {
namespace {

class Daemon {
 public:
  Daemon(const Config& config, service::SetWeights set_weights)
      : config_(config),
        database_(config.database),
        knowledge_(config, database_),
        learner_(knowledge_),
        live_([this] { return reader_.read(); }, std::move(set_weights),
              service::HintsDirectory::open(config.hints_directory)) {
    // So that the first request finds a model, a snapshot if Slurm is there, and the lessons of a history
    // unless it is long.
    knowledge_.start_without_lessons();
    last_network_ = knowledge_.model()->measured;
    live_.monitor.await_first_reading(std::chrono::seconds(2));
    learner_.await_first_fit(std::chrono::seconds(1));
    keep_books();
  }

  std::string answer(const std::string& path, const std::string& body, const protocol::Caller& caller) {
    return service::dispatch(path, body, {config_, database_, knowledge_, &live_, caller});
  }

  /// All the daemon's own writing happens here, away from requests and from the reading of Slurm.
  void keep_books() {
    // Apart, so that a failing database does not keep the tier standing.
    attempt(tier_failure_, [&] {
      if (const auto view = live_.monitor.latest())
        service::review_tier(*view, *knowledge_.model(), config_, live_.weights);
    });
    attempt(database_failure_, [&] { store_news(); });
  }

 private:
  /// Logs a failure once, however often it repeats.
  static void attempt(std::string& last_failure, const std::function<void()>& work) {
    try {
      work();
      last_failure.clear();
    } catch (const std::exception& error) {
      if (std::exchange(last_failure, error.what()) != error.what())
        spdlog::error("{}; trying again", error.what());
    }
  }

  void store_news() {
    if (auto topology = reader_.take_topology()) unsaved_topology_ = std::move(topology);
    if (unsaved_topology_) {
      db::replace_topology(database_, db::TopologyOrigin::slurm, *unsaved_topology_);
      unsaved_topology_.reset();
      knowledge_.refit();
    }
    const auto model = knowledge_.model();
    if (std::exchange(last_network_, model->measured) != model->measured) learner_.wake();
    if (const auto view = live_.monitor.latest()) record_jobs(view->snapshot, *model);
  }

  void record_jobs(const Snapshot& snapshot, const service::Model& model) {
    service::Starts starts(config_, model, snapshot, live_.weights.tier());
    const auto on_start = [&](JobRecord& job) { starts.describe(job); };
    if (live_.ledger.write(database_, snapshot, service::Clock::now(), on_start)) learner_.wake();
  }

  const Config& config_;
  db::Database database_;
  service::Knowledge knowledge_;
  service::Learner learner_;
  std::shared_ptr<const Network> last_network_;
  ClusterReader reader_;
  std::optional<Topology> unsaved_topology_;
  std::string tier_failure_;
  std::string database_failure_;
  service::Live live_;
};

}  // namespace

void run(const Config& config) {
  sigset_t stop_signals;
  sigemptyset(&stop_signals);
  sigaddset(&stop_signals, SIGTERM);
  sigaddset(&stop_signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGHUP, SIG_IGN);

  // The port comes first: a second daemon must fail before its child undoes the first one's weights.
  const Descriptor listener = http::listen_on(config.host, config.port);
  service::SetWeights set_weights = start_child_and_drop_privileges(config);
  if (!set_weights) spdlog::warn("not started as root, so no job's nodes will be chosen");
  Daemon daemon(config, std::move(set_weights));
  {
    const http::Server server(listener, [&](const auto&... request) { return daemon.answer(request...); });
    spdlog::info("sadvised {} listens on port {} as {}, in mode {}", SADVISE_VERSION, config.port,
                 config.user, name_of(config.policy.mode));
    constexpr timespec interval{.tv_sec = 0, .tv_nsec = 250'000'000};
    while (sigtimedwait(&stop_signals, nullptr, &interval) < 0) daemon.keep_books();
  }
  daemon.keep_books();
  spdlog::info("stopping");
}

}  // namespace sadvise::daemon
