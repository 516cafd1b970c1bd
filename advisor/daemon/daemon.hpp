#pragma once

#include "advisor/daemon/failure_log.hpp"
#include "advisor/daemon/metrics_page.hpp"
#include "advisor/daemon/requests/context.hpp"
#include "advisor/daemon/routine_prober.hpp"
#include "advisor/daemon/selector_socket.hpp"
#include "advisor/daemon/verdict_publisher.hpp"
#include "advisor/http/server.hpp"
#include "advisor/learn/history_refitter.hpp"

namespace sadvise::daemon {

/// Slurm, as the daemon needs it.
struct Controller {
  /// Throws if it cannot be reached.
  std::function<Snapshot()> read;
  /// Its topology, once each time that it has changed.
  std::function<std::optional<Topology>()> take_topology;
  /// Empty without a privileged child.
  jobs::SetWeights set_weights;
  /// Where its selector connects, or else why there is no such socket.
  std::shared_ptr<const Descriptor> selector_socket;
  std::string selector_socket_problem;
  jobs::ClusterMonitor::ReadStep read_step;
};

/// All of sadvised but its process: its port, its privileges and its signals.
class Daemon final : public http::Service {
 public:
  Daemon(const Config& config, Controller controller);

  protocol::Caller identify(std::uint32_t user_id, const std::string& path) override;
  std::string answer(const std::string& path, const std::string& body,
                     const protocol::Caller& caller) override;
  bool only_reads(const std::string& path) override;
  std::optional<std::string> metrics() override;
  void count_unsigned_request() override;

  /// How often the tier, the spool and the database are brought up to date.
  static constexpr std::chrono::milliseconds update_interval{250};

  /// Moves what is in the spool to the database. For one thread, at that interval.
  void update_database();

  /// After the last request: puts all that is known into the spool, and ends a routine probe.
  void finish();

 private:
  Context context_of(const Config& config, const protocol::Caller& caller);
  void audit(const std::string& action, const std::string& detail);
  void review_database_file();
  void start_selector_server();
  void review_tier();
  void store_node_types();
  void store_topology();
  void store_jobs();
  void review_database_status();
  void return_free_memory();

  Controller controller_;
  std::optional<Descriptor> lock_;
  const bool database_was_missing_;
  db::Database database_;
  ModelStore models_;
  HistoryRefitter refitter_;
  jobs::JobService service_;
  jobs::SelectorService selector_{service_, models_};
  MetricsPage metrics_page_;

  std::shared_ptr<const Network> last_network_;
  std::string last_routing_warning_;
  std::optional<Topology> unsaved_topology_;
  /// As last stored. They seldom change, and a large cluster's take milliseconds to derive.
  std::map<std::string, std::string> node_types_;
  RateLimiter type_reviews_{1, std::chrono::seconds(30)};
  Clock::time_point status_reviewed_at_;
  Clock::time_point memory_returned_at_;
  /// Each try copies the whole database.
  RateLimiter rewrites_{1, std::chrono::seconds(5)};
  FailureLog file_failures_;
  FailureLog tier_failures_;
  FailureLog selector_failures_;
  FailureLog spool_failures_;
  FailureLog topology_failures_;
  FailureLog database_failures_;

  std::optional<VerdictPublisher> publisher_;
  std::optional<RoutineProber> prober_;
  std::optional<SelectorServer> selector_server_;
  std::optional<Periodic> tier_thread_;
  std::optional<Periodic> spool_thread_;
};

}  // namespace sadvise::daemon
