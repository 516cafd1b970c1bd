#include "advisor/daemon/daemon.hpp"

#include <spdlog/spdlog.h>

#include <csignal>

#include "advisor/daemon/cluster_reader.hpp"
#include "advisor/daemon/privileges.hpp"
#include "advisor/http/server.hpp"
#include "advisor/service/live/live.hpp"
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
        live_([this] { return reader_.read(); }, std::move(set_weights),
              service::HintsDirectory::open(config.hints_directory)) {
    // So that the first request finds a snapshot and a model, if Slurm is there.
    live_.monitor.await_first_reading(std::chrono::seconds(2));
    keep_books();
    knowledge_.model();
  }

  std::string answer(const std::string& path, const std::string& body, const protocol::Caller& caller) {
    return service::dispatch(path, body, {config_, database_, knowledge_, &live_, caller});
  }

  /// All the daemon's own writing happens here, away from requests and from the reading of Slurm.
  void keep_books() {
    try {
      if (auto topology = reader_.take_topology()) unsaved_topology_ = std::move(topology);
      if (unsaved_topology_) {
        db::replace_topology(database_, db::TopologyOrigin::slurm, *unsaved_topology_);
        unsaved_topology_.reset();
        knowledge_.refit();
      }
      if (const auto view = live_.monitor.latest()) {
        live_.ledger.write(database_, view->snapshot, service::Clock::now());
        service::review_tier(*view, *knowledge_.model(), config_, live_.weights);
      }
      last_failure_.clear();
    } catch (const std::exception& error) {
      if (last_failure_ != error.what()) spdlog::error("{}; trying again", error.what());
      last_failure_ = error.what();
    }
  }

 private:
  const Config& config_;
  db::Database database_;
  service::Knowledge knowledge_;
  ClusterReader reader_;
  std::optional<Topology> unsaved_topology_;
  std::string last_failure_;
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
