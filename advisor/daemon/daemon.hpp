#pragma once

#include "advisor/daemon/failure_log.hpp"
#include "advisor/daemon/routine_prober.hpp"
#include "advisor/daemon/verdict_publisher.hpp"
#include "advisor/http/server.hpp"
#include "advisor/service/live/learner.hpp"
#include "advisor/service/metrics_page.hpp"

namespace sadvise::daemon {

/// Slurm, as the daemon needs it.
struct Controller {
  /// Throws if it cannot be reached.
  std::function<Snapshot()> read;
  /// Its topology, once each time that it has changed.
  std::function<std::optional<Topology>()> take_topology;
  /// Empty without a privileged child.
  service::SetWeights set_weights;
};

/// All of sadvised but its process: its port, its privileges and its signals.
class Daemon final : public http::Service {
 public:
  Daemon(const Config& config, Controller controller);

  protocol::Caller identify(std::uint32_t user_id, const std::string& path) override;
  std::string answer(const std::string& path, const std::string& body,
                     const protocol::Caller& caller) override;
  std::optional<std::string> metrics() override;
  void note_unsigned_request() override;

  /// Keeps the tier and the database up to date, away from requests and from the reading of Slurm. For one
  /// thread, a few times a second.
  void keep_books();

 private:
  void audit(const std::string& action, const std::string& detail);
  void review_database_file();
  void review_tier();
  void store_topology();
  void store_jobs();
  void review_books();
  void return_free_memory();

  Controller controller_;
  std::optional<Descriptor> lock_;
  const bool database_was_missing_;
  db::Database database_;
  service::Knowledge knowledge_;
  service::Learner learner_;
  service::Live live_;
  service::MetricsPage metrics_page_;

  std::shared_ptr<const Network> last_network_;
  std::string last_misfit_;
  std::optional<Topology> unsaved_topology_;
  service::Clock::time_point last_view_at_;
  service::Clock::time_point books_reviewed_at_;
  service::Clock::time_point memory_returned_at_;
  /// Each try copies the whole database.
  service::Allowance rewrites_{1, std::chrono::seconds(5)};
  FailureLog file_failures_;
  FailureLog tier_failures_;
  FailureLog topology_failures_;
  FailureLog database_failures_;

  std::optional<VerdictPublisher> publisher_;
  RoutineProber prober_;
};

}  // namespace sadvise::daemon
