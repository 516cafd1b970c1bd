#include "advisor/decide/replay/replay_queue.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <map>

#include "advisor/decide/nodes/background_load.hpp"
#include "advisor/decide/nodes/steering.hpp"
#include "advisor/decide/replay/replay_selector.hpp"
#include "advisor/decide/slurm_model/best_fit.hpp"

namespace sadvise {
namespace {

/// As Slurm's bf_max_job_test.
constexpr std::size_t max_jobs_tested = 500;
/// Above 0, so that a lease can lower it.
constexpr std::uint32_t site_weight = 10;

struct Running {
  double planned_end = 0;
  std::vector<NodeId> nodes;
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
        cluster_(input.network.cluster),
        policy_(policy.selector ? ReplayPolicy{.selector = true} : policy),
        snapshot_{.topology_plugin = "topology/tree"},
        free_(input.partitions) {
    for (std::uint32_t partition = 0; partition < input.partitions; ++partition) {
      snapshot_.partitions.push_back({.name = std::to_string(partition)});
      steering_.changeable_partitions.insert(std::to_string(partition));
    }
    for (NodeId id = 0; id < cluster_.nodes().size(); ++id) {
      SlurmNode node{
          .name = cluster_.nodes()[id].name, .weight = site_weight, .platform = cluster_.nodes()[id].type};
      for (const std::uint32_t partition : input.partitions_of_node[id]) {
        node.partitions.push_back(std::to_string(partition));
        ++free_[partition];
      }
      if (is_demoted(id)) steering_.demoted_nodes.insert(node.name);
      snapshot_.nodes.push_back(std::move(node));
    }
    if (policy.selector) selector_.emplace(input.network, snapshot_);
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
  bool is_suspect(NodeId id) const { return cluster_.nodes()[id].verdict == Verdict::suspect; }
  bool is_demoted(NodeId id) const { return policy_.suspect_tier && is_suspect(id); }

  bool is_in(NodeId id, std::uint32_t partition) const {
    return std::ranges::binary_search(input_.partitions_of_node[id], partition);
  }

  bool is_free_for(NodeId id, const ReplayJob& job) const {
    return snapshot_.nodes[id].occupancy == Occupancy::idle && is_in(id, job.partition);
  }

  bool outlasts(const ReplayJob& job, const Reservation& reservation) const {
    return now_ + job.limit > reservation.time;
  }

  std::size_t count_in(const std::vector<NodeId>& nodes, std::uint32_t partition) const {
    return std::ranges::count_if(nodes, [&](NodeId id) { return is_in(id, partition); });
  }

  void set_occupancy(const std::vector<NodeId>& nodes, Occupancy occupancy) {
    for (const NodeId id : nodes) {
      snapshot_.nodes[id].occupancy = occupancy;
      for (const auto partition : input_.partitions_of_node[id])
        free_[partition] += occupancy == Occupancy::idle ? 1 : -1;
    }
  }

  void advance_to(double time) {
    while (!running_.empty() && running_.begin()->first <= time) {
      now_ = running_.begin()->first;
      const std::vector<NodeId>& nodes = running_.begin()->second.nodes;
      set_occupancy(nodes, Occupancy::idle);
      std::erase_if(snapshot_.jobs, [&](const SlurmJob& job) { return job.key.id == nodes.front(); });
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
      std::vector<NodeId> nodes = may_start(job) ? slurm_choice(job) : std::vector<NodeId>{};
      if (nodes.empty() || !keeps_reservations(job, nodes)) {
        if (!reservations_.contains(job.partition)) reservations_[job.partition] = reserve(job);
        ++waiting;
        continue;
      }
      waiting = queue_.erase(waiting);
      if (selector_) select(job, nodes);
      claim(job, nodes);
      if (&job == just_submitted) {
        ++figures_.started_at_once;
        if (policy_.placement && job.nodes > 1) steer(job, nodes);
      }
      start(job, std::move(nodes));
    }
  }

  /// A quick test by counts, before any node is chosen.
  bool may_start(const ReplayJob& job) const {
    if (job.nodes > free_[job.partition]) return false;
    const auto reserved = reservations_.find(job.partition);
    return reserved == reservations_.end() || !outlasts(job, reserved->second) ||
           job.nodes <= reserved->second.spare;
  }

  std::vector<NodeId> slurm_choice(const ReplayJob& job) const {
    std::vector<FreeNode> free;
    for (NodeId id = 0; id < snapshot_.nodes.size(); ++id) {
      if (is_free_for(id, job)) free.push_back({id, site_weight + (is_demoted(id) ? 1 : 0)});
    }
    return best_fit(cluster_, free, job.nodes);
  }

  /// A job that would still run at a reservation's time may use only that reservation's spare nodes.
  bool keeps_reservations(const ReplayJob& job, const std::vector<NodeId>& nodes) const {
    return std::ranges::all_of(reservations_, [&](const auto& entry) {
      return !outlasts(job, entry.second) || count_in(nodes, entry.first) <= entry.second.spare;
    });
  }

  /// Subtracts the nodes from the spare ones. They must keep the reservations.
  void claim(const ReplayJob& job, const std::vector<NodeId>& nodes) {
    for (auto& [partition, reservation] : reservations_) {
      if (outlasts(job, reservation)) reservation.spare -= count_in(nodes, partition);
    }
  }

  Reservation reserve(const ReplayJob& job) const {
    std::vector<const Running*> by_plan;
    by_plan.reserve(running_.size());
    for (const auto& entry : running_) by_plan.push_back(&entry.second);
    std::ranges::sort(by_plan, {}, &Running::planned_end);
    std::size_t free = free_[job.partition];
    for (const Running* running : by_plan) {
      free += count_in(running->nodes, job.partition);
      if (free >= job.nodes) return {running->planned_end, free - job.nodes};
    }
    return {now_, 0};
  }

  /// Asks the daemon's own planner. No other job comes between a lease and its job here.
  void steer(const ReplayJob& job, std::vector<NodeId>& nodes) {
    // The planner opens no lease on nodes that a job waits for. Asking it only costs time.
    if (reservations_.contains(job.partition)) return;
    const std::size_t running = snapshot_.jobs.size();
    for (const auto& [partition, reservation] : reservations_) {
      snapshot_.jobs.push_back(
          {.partitions = {std::to_string(partition)}, .state = "PENDING", .eligible = true});
    }
    const Request request{.nodes = job.nodes, .partitions = {std::to_string(job.partition)}};
    const Steering steering = plan_steering(input_.network, snapshot_, request, {}, steering_);
    snapshot_.jobs.resize(running);
    if (steering.lease.empty()) return;
    nodes = steering.choice->advised.placement.nodes();
    ++figures_.steered;
  }

  /// Backfill offers a job none of the nodes that it keeps for others. Reservations are only counts here, so
  /// the offer lacks the other nodes of every partition that could not spare the whole job.
  void select(const ReplayJob& job, std::vector<NodeId>& nodes) {
    const auto is_kept = [&](NodeId id) {
      return std::ranges::any_of(reservations_, [&](const auto& entry) {
        return outlasts(job, entry.second) && job.nodes > entry.second.spare && is_in(id, entry.first);
      });
    };
    std::vector<NodeId> offer;
    for (NodeId id = 0; id < snapshot_.nodes.size(); ++id) {
      if (is_free_for(id, job) && (!is_kept(id) || std::ranges::binary_search(nodes, id)))
        offer.push_back(id);
    }
    if (auto moved = selector_->move(offer, nodes, snapshot_.jobs)) {
      nodes = std::move(*moved);
      ++figures_.steered;
    }
  }

  void start(const ReplayJob& job, std::vector<NodeId> nodes) {
    double seconds =
        job.seconds *
        input_.slowdowns[std::ranges::max(nodes, {}, [&](NodeId id) { return input_.slowdowns[id]; })];
    if (job.nodes > 1) {
      const double cost = communication_cost(input_.network, nodes);
      seconds *= 1 + job.sigma * (cost / job.recorded_cost_seconds - 1);
      figures_.communication_seconds +=
          communication_cost(input_.network, nodes, background_load(input_.network, snapshot_.jobs));
      ++communicating_jobs_;
      snapshot_.jobs.push_back(
          {.key = {.id = nodes.front()}, .state = "RUNNING", .nodes = cluster_.names_of(nodes)});
    }
    seconds = std::min(seconds, job.limit);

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
    set_occupancy(nodes, Occupancy::full);
    running_.emplace(now_ + seconds, Running{now_ + job.limit, std::move(nodes)});
  }

  const ReplayInput& input_;
  const Cluster& cluster_;
  ReplayPolicy policy_;
  SteeringPolicy steering_;
  std::optional<ReplaySelector> selector_;
  /// Its nodes are in the order of their ids. Its jobs are those that run on several nodes, numbered by their
  /// first.
  Snapshot snapshot_;
  /// Idle nodes, by partition.
  std::vector<std::size_t> free_;
  double now_ = 0;
  std::list<const ReplayJob*> queue_;
  /// By their true end, which the scheduler does not plan with.
  std::multimap<double, Running> running_;
  std::map<std::uint32_t, Reservation> reservations_;
  /// It holds sums during the replay, which `run` turns into means and shares at the end.
  ReplayFigures figures_;
  std::size_t communicating_jobs_ = 0;
  double multi_node_hours_ = 0;
};

}  // namespace

double communication_cost(const Network& network, const std::vector<NodeId>& nodes,
                          BackgroundLoad background) {
  return predict_seconds(network, Placement::blocks(nodes, 1), PatternTraffic{}, background).value;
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
