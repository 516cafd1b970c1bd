#include "advisor/decide/nodes/steering.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <variant>

#include "advisor/decide/nodes/background_load.hpp"
#include "advisor/decide/slurm_model/best_fit.hpp"
#include "advisor/decide/slurm_model/node_fit.hpp"
#include "advisor/decide/slurm_model/slurm_topology.hpp"

namespace sadvise {
namespace {

std::uint32_t divide_up(std::uint64_t amount, std::uint64_t parts) { return (amount + parts - 1) / parts; }

bool uses_tree(const Snapshot& snapshot) {
  return topology_kind(snapshot.topology_plugin) == TopologyKind::tree;
}

std::optional<Reason> site_obstacle(const Snapshot& snapshot, const Request& request,
                                    const SlurmPartition* partition) {
  if (request.partitions.size() > 1) return ReasonCode::several_partitions;
  if (partition == nullptr || !partition->up) return ReasonCode::partition_unavailable;
  if (partition->least_loaded_first) return ReasonCode::least_loaded_first;
  if (partition->own_topology_plugin)
    return Reason{ReasonCode::topology_plugin,
                  "the choice that Slurm makes by a partition's own topology is not modelled"};
  const std::string& plugin = snapshot.topology_plugin;
  if (!uses_tree(snapshot) && topology_kind(plugin) != TopologyKind::flat)
    return Reason{ReasonCode::topology_plugin,
                  fmt::format("the choice that {} makes is not modelled", plugin)};
  return std::nullopt;
}

/// A node that Slurm could give the job.
struct AvailableNode {
  const SlurmNode* node = nullptr;
  /// The weight that slurmctld has now, which includes the suspect tier.
  std::uint32_t weight = 0;
  std::uint32_t task_capacity = 0;
};

struct JobShape {
  std::uint32_t nodes = 0;
  std::uint32_t tasks_per_node = 0;
  SizedBy sized_by = SizedBy::nodes;
};

class SteeringPlanner {
 public:
  SteeringPlanner(const Network& network, const Snapshot& snapshot, Request request,
                  const SlurmPartition& partition, const SteeringPolicy& policy)
      : network_(network),
        snapshot_(snapshot),
        request_(std::move(request)),
        partition_(partition),
        policy_(policy),
        available_(network.cluster.nodes().size()) {
    std::ranges::sort(request_.excluded_nodes);
    for (const SlurmNode& node : snapshot.nodes) {
      const auto id = network.cluster.find_node(node.name);
      if (!is_allowed(node, request_, partition)) continue;
      if (policy.slurms_cluster != nullptr && !policy.slurms_cluster->find_node(node.name)) continue;
      if (!id && policy.slurms_cluster != nullptr && node.occupancy == Occupancy::idle)
        throw Error(fmt::format("Slurm may take {}, which is not in the imported topology", node.name));
      if (!id) continue;
      const std::uint32_t task_capacity =
          room_for_tasks(node, request_, partition, snapshot.memory_is_allocated);
      if (task_capacity < request_.tasks_per_node.value_or(1)) continue;
      available_[*id] = {&node, weight_of(node), task_capacity};
      available_ids_.push_back(*id);
    }
  }

  Steering plan(const Traffic& traffic) const {
    const std::variant<JobShape, Reason> found = find_shape();
    if (const auto* reason = std::get_if<Reason>(&found)) return {*reason};
    const auto& shape = std::get<JobShape>(found);
    if (shape.nodes < 2) return {{ReasonCode::one_node}};

    NodeQuery query{.nodes = shape.nodes, .tasks_per_node = shape.tasks_per_node, .traffic = traffic};
    query.baseline = slurm_choice(shape, /*after_completion=*/false);
    if (query.baseline.empty() || shape.nodes > partition_.max_nodes.value_or(shape.nodes))
      return {must_wait()};
    if (const auto reason = obstacle_in(query.baseline, shape)) return {*reason};
    if (may_have_to_share())
      return {{ReasonCode::shared_nodes,
               "a limit of an association or QOS counts nodes, so the job may have to share one in use"}};
    if (const auto reason = find_candidates(query)) return {*reason};

    const std::vector<double> load = background_load(network_, snapshot_.jobs);
    query.background = load;
    NodeChoice choice = choose_nodes(network_, query);
    // Completing nodes may turn idle before Slurm decides, which changes Slurm's own choice. So if there is
    // no clear gain now, the advice is also compared with that later choice.
    const std::vector<NodeId> later = slurm_choice(shape, /*after_completion=*/true);
    if (!choice.clear_gain && !later.empty() && later != query.baseline && !obstacle_in(later, shape) &&
        heaviest(later) == heaviest(query.baseline)) {
      query.baseline = later;
      NodeChoice other = choose_nodes(network_, query);
      if (other.clear_gain && other.advised.seconds.value <= choice.baseline.seconds.value)
        choice = std::move(other);
    }
    return conclude(query, choice);
  }

 private:
  static Reason must_wait() { return ReasonCode::must_wait; }

  std::uint32_t weight_of(const SlurmNode& node) const {
    return node.weight + (policy_.demoted_nodes.contains(node.name) ? 1 : 0);
  }

  std::uint32_t heaviest(const std::vector<NodeId>& nodes) const {
    return available_[std::ranges::max(nodes, {}, [&](NodeId id) { return available_[id].weight; })].weight;
  }

  std::variant<JobShape, Reason> find_shape() const {
    const std::uint32_t tasks = request_.tasks.value_or(1);
    if (request_.nodes)
      return JobShape{*request_.nodes, request_.tasks ? divide_up(tasks, *request_.nodes)
                                                      : request_.tasks_per_node.value_or(1)};
    if (request_.tasks_per_node)
      return JobShape{divide_up(tasks, *request_.tasks_per_node), *request_.tasks_per_node};
    if (tasks == 1) return JobShape{1, 1};

    // The node count follows from the nodes, so all that Slurm would consider must hold equally many tasks.
    std::vector<NodeId> by_weight = available_ids_;
    std::ranges::stable_sort(by_weight, {}, [&](NodeId id) { return available_[id].weight; });
    std::uint64_t total_capacity = 0;
    std::uint32_t last_weight = 0;
    for (const NodeId id : by_weight) {
      if (total_capacity >= tasks && available_[id].weight > last_weight) break;
      if (available_[id].task_capacity != available_[by_weight.front()].task_capacity)
        return ReasonCode::shape_not_fixed;
      total_capacity += available_[id].task_capacity;
      last_weight = available_[id].weight;
    }
    if (total_capacity < tasks) return must_wait();
    const std::uint32_t nodes = divide_up(tasks, available_[by_weight.front()].task_capacity);
    return JobShape{nodes, divide_up(tasks, nodes),
                    snapshot_.fits_tasks_to_leaves ? SizedBy::nodes : SizedBy::tasks};
  }

  std::vector<NodeId> slurm_choice(const JobShape& shape, bool after_completion) const {
    std::vector<FreeNode> free;
    for (const NodeId id : available_ids_) {
      if (after_completion || available_[id].node->occupancy != Occupancy::completing)
        free.push_back({id, available_[id].weight});
    }
    if (!uses_tree(snapshot_)) return consecutive_fit(free, shape.nodes);
    if (policy_.slurms_cluster == nullptr)
      return best_fit(network_.cluster, free, shape.nodes, shape.sized_by);
    const Cluster& slurms = *policy_.slurms_cluster;
    for (FreeNode& node : free) node.id = slurms.find_node(available_[node.id].node->name).value();
    return network_.cluster.ids_of(slurms.names_of(best_fit(slurms, free, shape.nodes, shape.sized_by)));
  }

  /// Why the job cannot be moved off Slurm's own choice, if it cannot. Moving it off partly used nodes would
  /// take whole nodes from jobs that need them.
  std::optional<Reason> obstacle_in(const std::vector<NodeId>& baseline, const JobShape& shape) const {
    for (const NodeId id : baseline) {
      if (available_[id].node->occupancy == Occupancy::shared) return ReasonCode::shared_nodes;
      if (available_[id].task_capacity < shape.tasks_per_node)
        return Reason{ReasonCode::shape_not_fixed,
                      "the tasks on each node depend on which nodes the job gets"};
    }
    return std::nullopt;
  }

  /// Under such a limit Slurm prefers the nodes that already count against it, and a lease would outrank
  /// them.
  bool may_have_to_share() const {
    return snapshot_.node_limits != NodeLimits::none && std::ranges::any_of(available_ids_, [&](NodeId id) {
             return available_[id].node->occupancy == Occupancy::shared;
           });
  }

  /// Fills in the query's required nodes and candidates. Slurm takes every node of the lighter weights first,
  /// so sadvise can choose only among nodes of the highest weight that the job needs.
  std::optional<Reason> find_candidates(NodeQuery& query) const {
    const std::uint32_t last_weight = heaviest(query.baseline);
    std::ranges::copy_if(query.baseline, std::back_inserter(query.required),
                         [&](NodeId id) { return available_[id].weight < last_weight; });
    bool has_unchangeable_node = false;
    for (const NodeId id : available_ids_) {
      const auto& [node, weight, task_capacity] = available_[id];
      if (node->occupancy != Occupancy::idle || weight != last_weight || node->weight != weight ||
          task_capacity < query.tasks_per_node)
        continue;
      if (is_only_in(*node, policy_.changeable_partitions)) {
        query.candidates.push_back(id);
      } else {
        has_unchangeable_node = true;
      }
    }
    if (query.candidates.size() + query.required.size() >= query.nodes) return std::nullopt;
    if (has_unchangeable_node) return ReasonCode::partition_not_applied;
    return Reason{ReasonCode::no_choice, "the job needs nodes of the suspect tier"};
  }

  std::optional<Reason> lease_obstacle(const std::vector<NodeId>& nodes) const {
    const std::uint32_t weight = available_[nodes.front()].weight;
    if (weight == 0) return ReasonCode::weight_zero;
    if (std::ranges::any_of(snapshot_.nodes, [&](const SlurmNode& node) {
          return node.weight == weight - 1 || weight_of(node) == weight - 1;
        }))
      return Reason{ReasonCode::adjacent_weight_class,
                    fmt::format("a lease would reach weight {}, which other nodes have", weight - 1)};
    for (const SlurmJob& job : snapshot_.jobs) {
      if (std::ranges::any_of(nodes, [&](NodeId id) { return waits_for(job, *available_[id].node); }))
        return ReasonCode::job_waiting;
      if (may_start_and_be_harmed(job) &&
          std::ranges::any_of(nodes, [&](NodeId id) { return may_run_on(job, *available_[id].node); }))
        return ReasonCode::job_may_start;
    }
    return std::nullopt;
  }

  /// A hold or a dependency can end at any moment, and Slurm starts the job before we see that.
  bool may_start_and_be_harmed(const SlurmJob& job) const {
    // slurmctld's clock may be this far from ours before `doctor` warns.
    constexpr std::chrono::seconds clock_margin{5};
    const UnixTime lease_end =
        snapshot_.taken_at + (policy_.snapshot_age + lease_duration + clock_margin).count();
    return job.pending() && is_harmed_by_lease(job) && job.earliest_start <= lease_end;
  }

  Steering conclude(const NodeQuery& query, const NodeChoice& choice) const {
    if (!choice.clear_gain) return {{ReasonCode::no_clear_gain}, choice};
    const std::vector<NodeId> advised = choice.advised.placement.nodes();
    std::vector<NodeId> leased;
    std::ranges::set_difference(advised, query.required, std::back_inserter(leased));
    if (const auto reason = lease_obstacle(leased)) return {*reason, choice};

    Steering steering{{ReasonCode::faster_nodes}, choice};
    for (const NodeId id : choice.baseline.placement.nodes()) {
      const Node& node = network_.cluster.nodes()[id];
      if (node.verdict == Verdict::suspect && !std::ranges::binary_search(advised, id)) {
        steering.reason = {ReasonCode::avoids_suspect,
                           fmt::format("Slurm would have taken {}, which is suspect", node.name)};
        break;
      }
    }
    for (const NodeId id : leased)
      steering.lease.push_back({available_[id].node->name, available_[id].weight, available_[id].weight - 1});
    return steering;
  }

  const Network& network_;
  const Snapshot& snapshot_;
  Request request_;
  const SlurmPartition& partition_;
  const SteeringPolicy& policy_;
  /// By NodeId; only those in `offered_` are filled in.
  std::vector<AvailableNode> available_;
  std::vector<NodeId> available_ids_;
};

}  // namespace

const SlurmPartition* partition_of(const Snapshot& snapshot, const Request& request) {
  if (request.partitions.size() > 1) return nullptr;
  const auto found = std::ranges::find_if(snapshot.partitions, [&](const SlurmPartition& partition) {
    return request.partitions.empty() ? partition.is_default : partition.name == request.partitions.front();
  });
  return found == snapshot.partitions.end() ? nullptr : &*found;
}

Steering plan_steering(const Network& network, const Snapshot& snapshot, const Request& request,
                       const AdviseOptions& advise_options, const SteeringPolicy& policy) {
  if (advise_options.off) return {{ReasonCode::off}};
  if (request.left_to_slurm) return {*request.left_to_slurm};
  const SlurmPartition* partition = partition_of(snapshot, request);
  if (const auto reason = site_obstacle(snapshot, request, partition)) return {*reason};

  PatternTraffic traffic{.library = policy.library};
  traffic.pattern = advise_options.pattern.value_or(traffic.pattern);
  try {
    return SteeringPlanner(network, snapshot, request, *partition, policy).plan(traffic);
  } catch (const Error& error) {
    return {{ReasonCode::not_modelled, error.what()}};
  }
}

}  // namespace sadvise
