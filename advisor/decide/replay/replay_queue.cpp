#include "advisor/decide/replay/replay_queue.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>

#include "advisor/decide/replay/replay_nodes.hpp"
#include "advisor/decide/replay/replay_selector.hpp"
#include "models/core/error.hpp"
#include "models/core/progress.hpp"

namespace sadvise {
namespace {

/// As Slurm's bf_max_job_test.
constexpr std::size_t max_jobs_tested = 500;

/// The nodes of the running jobs, by the end of their time limits.
using Plan = std::multimap<double, std::vector<NodeId>>;

struct Running {
  Plan::iterator in_plan;
  std::vector<LinkLoad> flows;
};

/// The first waiting job of a partition will start by `time`, with `spare` nodes to spare.
struct Reservation {
  double time = 0;
  std::size_t spare = 0;
};

class Scheduler {
 public:
  Scheduler(const ReplayInput& input, const ReplayPolicy& policy)
      : input_(input),
        policy_(policy.selector ? ReplayPolicy{.selector = true} : policy),
        network_(input.network),
        nodes_(input, network_.prepared().best_fit, policy_.suspect_tier) {
    if (policy.selector) selector_.emplace(network_);
  }

  ReplayFigures run() {
    for (const ReplayJob& job : input_.jobs) {
      advance_to(job.submitted);
      queue_.push_back(&job);
      schedule(&job);
    }
    advance_to(HUGE_VAL);

    const auto share = [](double part, double whole) { return whole > 0 ? part / whole : 0; };
    figures_.communication_seconds = share(figures_.communication_seconds, communicating_jobs_);
    figures_.exposed_jobs = share(figures_.exposed_jobs, figures_.jobs);
    figures_.exposed_node_time = share(figures_.exposed_node_time, figures_.node_hours);
    figures_.exposed_multi_node_time = share(figures_.exposed_multi_node_time, multi_node_hours_);
    figures_.mean_wait_seconds = share(figures_.mean_wait_seconds, figures_.jobs);
    const double capacity =
        input_.nodes_in_use() * (input_.jobs.back().submitted - input_.jobs.front().submitted);
    figures_.utilisation = share(figures_.utilisation, capacity);
    figures_.useful_utilisation = share(figures_.useful_utilisation, capacity);
    return figures_;
  }

 private:
  bool is_suspect(NodeId id) const { return input_.network.cluster.nodes()[id].verdict == Verdict::suspect; }

  bool outlasts(const ReplayJob& job, const Reservation& reservation) const {
    return now_ + job.limit > reservation.time;
  }

  void advance_to(double time) {
    while (!running_.empty() && running_.begin()->first <= time) {
      now_ = running_.begin()->first;
      const Running& ended = running_.begin()->second;
      nodes_.release(ended.in_plan->second);
      network_.remove_job(ended.flows);
      plan_.erase(ended.in_plan);
      running_.erase(running_.begin());
      schedule(nullptr);
    }
    now_ = time;
  }

  void schedule(const ReplayJob* just_submitted) {
    reservations_.clear();
    auto waiting = queue_.begin();
    for (std::size_t tested = 0; waiting != queue_.end() && tested < max_jobs_tested; ++tested) {
      const ReplayJob& job = **waiting;
      if (may_start(job)) {
        waiting = queue_.erase(waiting);
        start(job, &job == just_submitted);
        continue;
      }
      if (!reservations_.contains(job.partition)) reservations_[job.partition] = reserve(job);
      ++waiting;
    }
  }

  /// A job that would still run at a reservation's time may use only that reservation's spare nodes.
  bool may_start(const ReplayJob& job) {
    // The tests by counts come first, to save the choice of nodes.
    if (job.nodes > nodes_.idle_count(job.partition)) return false;
    const auto own = reservations_.find(job.partition);
    if (own != reservations_.end() && outlasts(job, own->second) && job.nodes > own->second.spare)
      return false;
    const std::vector<NodeId>& nodes = nodes_.slurm_choice(job);
    return !nodes.empty() && std::ranges::all_of(reservations_, [&](const auto& entry) {
      return !outlasts(job, entry.second) || nodes_.count_in(nodes, entry.first) <= entry.second.spare;
    });
  }

  /// Subtracts the nodes from the spare ones. They must keep the reservations.
  void claim(const ReplayJob& job, const std::vector<NodeId>& nodes) {
    for (auto& [partition, reservation] : reservations_) {
      if (outlasts(job, reservation)) reservation.spare -= nodes_.count_in(nodes, partition);
    }
  }

  Reservation reserve(const ReplayJob& job) const {
    std::size_t free = nodes_.idle_count(job.partition);
    for (auto next = plan_.begin(); next != plan_.end();) {
      const double time = next->first;
      for (; next != plan_.end() && next->first == time; ++next)
        free += nodes_.count_in(next->second, job.partition);
      if (free >= job.nodes) return {time, free - job.nodes};
    }
    return {now_, 0};
  }

  /// What plan_steering comes to where all nodes are alike to Slurm. Asking it would take a snapshot of the
  /// whole cluster for each job. No other job comes between a lease and its job here.
  std::optional<std::vector<NodeId>> lease(const ReplayJob& job, const std::vector<NodeId>& baseline) const {
    const auto is_demoted = [&](NodeId id) { return nodes_.is_demoted(id); };
    const auto is_waited_for = [&](NodeId id) {
      return std::ranges::any_of(reservations_,
                                 [&](const auto& entry) { return nodes_.is_in(id, entry.first); });
    };
    if (reservations_.contains(job.partition) || std::ranges::any_of(baseline, is_demoted))
      return std::nullopt;
    NodeQuery query{.nodes = job.nodes, .candidates = nodes_.idle_in(job.partition), .baseline = baseline};
    std::erase_if(query.candidates, is_demoted);
    NodeChoice choice = network_.search(std::move(query));
    std::vector<NodeId>& advised = choice.advised.placement.node_of_rank;
    if (!choice.clear_gain || std::ranges::any_of(advised, is_waited_for)) return std::nullopt;
    return std::move(advised);
  }

  /// Backfill offers a job none of the nodes that it keeps for others. Reservations are only counts here, so
  /// the offer lacks the other nodes of every partition that could not spare the whole job.
  std::optional<std::vector<NodeId>> select(const ReplayJob& job, const std::vector<NodeId>& baseline) const {
    std::vector<NodeId> offer = nodes_.idle_in(job.partition);
    for (const auto& entry : reservations_) {
      if (!outlasts(job, entry.second) || job.nodes <= entry.second.spare) continue;
      std::erase_if(offer, [&](NodeId id) {
        return nodes_.is_in(id, entry.first) && !std::ranges::binary_search(baseline, id);
      });
    }
    return selector_->move(offer, baseline);
  }

  /// The nodes that advice gives a job in the place of `baseline`, whose predicted time is `seconds`.
  std::optional<std::vector<NodeId>> advise(const ReplayJob& job, const std::vector<NodeId>& baseline,
                                            const Estimate& seconds, bool is_just_submitted) {
    if (job.nodes == 1)
      return selector_ && selector_->computes_slowly(baseline.front()) ? select(job, baseline) : std::nullopt;
    if (!selector_ && !(policy_.placement && is_just_submitted)) return std::nullopt;
    if (!network_.may_gain(baseline, seconds)) return std::nullopt;
    return selector_ ? select(job, baseline) : lease(job, baseline);
  }

  void start(const ReplayJob& job, bool is_just_submitted) {
    ProgressObserver::report(figures_.jobs, input_.jobs.size());
    std::vector<NodeId> nodes = nodes_.slurm_choice(job);
    Estimate communication = network_.predict(nodes);
    const std::optional<std::vector<NodeId>> advised = advise(job, nodes, communication, is_just_submitted);
    claim(job, selector_ && advised ? *advised : nodes);
    if (advised) {
      nodes = *advised;
      communication = network_.predict(nodes);
      ++figures_.steered;
    }
    if (is_just_submitted) ++figures_.started_at_once;
    if (job.nodes > 1) ++communicating_jobs_;
    figures_.communication_seconds += communication.value;

    const double seconds = run_seconds(job, nodes);
    count(job, nodes, seconds);
    nodes_.take(nodes);
    std::vector<LinkLoad> flows = network_.add_job(nodes);
    running_.emplace(now_ + seconds,
                     Running{plan_.emplace(now_ + job.limit, std::move(nodes)), std::move(flows)});
  }

  double run_seconds(const ReplayJob& job, const std::vector<NodeId>& nodes) const {
    double seconds =
        job.seconds *
        input_.slowdowns[std::ranges::max(nodes, {}, [&](NodeId id) { return input_.slowdowns[id]; })];
    if (job.nodes > 1 && job.sigma > 0)
      seconds *= 1 + job.sigma * (communication_cost(input_.network, nodes) / job.recorded_cost_seconds - 1);
    return std::min(seconds, job.limit);
  }

  void count(const ReplayJob& job, const std::vector<NodeId>& nodes, double seconds) {
    const double node_hours = job.nodes * seconds / 3600;
    ++figures_.jobs;
    figures_.node_hours += node_hours;
    if (job.nodes > 1) multi_node_hours_ += node_hours;
    figures_.mean_wait_seconds += now_ - job.submitted;
    const double counted = job.nodes * std::clamp(input_.jobs.back().submitted - now_, 0.0, seconds);
    figures_.utilisation += counted;
    if (seconds > 0) figures_.useful_utilisation += counted * job.seconds / seconds;
    if (std::ranges::any_of(nodes, [&](NodeId id) { return is_suspect(id); })) {
      ++figures_.exposed_jobs;
      figures_.exposed_node_time += node_hours;
      if (job.nodes > 1) figures_.exposed_multi_node_time += node_hours;
    }
  }

  const ReplayInput& input_;
  ReplayPolicy policy_;
  ReplayNetwork network_;
  ReplayNodes nodes_;
  std::optional<ReplaySelector> selector_;
  double now_ = 0;
  std::deque<const ReplayJob*> queue_;
  Plan plan_;
  /// By their true end, which the scheduler does not plan with.
  std::multimap<double, Running> running_;
  std::map<std::uint32_t, Reservation> reservations_;
  /// It holds sums during the replay, which `run` turns into means and shares at the end.
  ReplayFigures figures_;
  std::size_t communicating_jobs_ = 0;
  double multi_node_hours_ = 0;
};

}  // namespace

double communication_cost(const Network& network, const std::vector<NodeId>& nodes) {
  return predict_seconds(network, Placement{nodes}, PatternTraffic{}).value;
}

void set_load(ReplayInput& input, double load) {
  if (!(load > 0 && load <= 10)) {
    throw Error(fmt::format("cannot replay at a load of {}: it must be above 0 and at most 10", load));
  }
  if (input.jobs.empty()) return;
  const double first = input.jobs.front().submitted;
  const double span = input.jobs.back().submitted - first;
  if (span == 0) return;
  const double stretch = input.recorded_node_seconds / (load * input.nodes_in_use() * span);
  for (ReplayJob& job : input.jobs) job.submitted = (job.submitted - first) * stretch;
}

ReplayFigures run_queue(const ReplayInput& input, const ReplayPolicy& policy) {
  return input.jobs.empty() ? ReplayFigures{} : Scheduler(input, policy).run();
}

}  // namespace sadvise
