#include "advisor/jobs/select/start_decision.hpp"

#include <algorithm>
#include <ctime>

#include "advisor/decide/nodes/background_load.hpp"
#include "advisor/decide/slurm_model/slurm_topology.hpp"
#include "advisor/formats/config/words.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "advisor/formats/text/text.hpp"
#include "advisor/jobs/policy/job_policy.hpp"
#include "advisor/jobs/policy/past_runs.hpp"
#include "advisor/mpi/libraries.hpp"
#include "advisor/protocol/job_event.hpp"
#include "advisor/system/digest.hpp"

namespace sadvise::jobs {
namespace {

JobPolicy policy_of(const wire::JobVariables& job, const Context& context) {
  std::vector<std::string> words = split_list(job.text("SPANK_SADVISE_WORDS"), ';');
  if (!job.text("SPANK_SADVISE_SCRIPT_OFF").empty()) words.emplace_back("off");
  const std::string account = job.text("SLURM_JOB_ACCOUNT");
  return policy_of({draw_key_of(job.text("SLURM_JOB_ID"), job.text("SPANK_SADVISE_TOKEN"),
                                job.text("SLURM_ARRAY_JOB_ID"), job.text("SLURM_ARRAY_TASK_ID")),
                    job.text("SLURM_JOB_PARTITION"), account == "(null)" ? "" : account},
                   words, context);
}

/// Slurm starts the components one by one, and undoes them all if one finds no nodes.
bool may_block_a_component(std::uint64_t leader, const Snapshot& snapshot) {
  bool is_known = false;
  for (const SlurmJob& job : snapshot.jobs) {
    if (job.heterogeneous_leader != leader) continue;
    is_known = true;
    if (job.pending() && job.depends_on_node_names) return true;
  }
  return !is_known;
}

/// What a move must respect, from the last snapshot or, for a job that is too new for that, from the plugin.
struct JobOptions {
  std::vector<std::string> required_nodes;
  bool wants_switches = false;
  bool has_flexible_time = false;
};

JobOptions options_of(const wire::JobVariables& job, const ClusterView& view) {
  if (const SlurmJob* const known = view.find_job(job.number("SLURM_JOB_ID").value_or(0)))
    return {known->required_nodes, known->wants_switches, known->has_flexible_time};
  const std::vector<std::string> names = split_list(job.text("SPANK_SADVISE_OPTIONS"));
  const std::string nodes = job.text("SPANK_SADVISE_NODELIST");
  constexpr std::size_t max_required_nodes = 10'000;
  return {!nodes.empty() && count_hostlist(nodes) <= max_required_nodes ? expand_hostlist(nodes)
                                                                        : std::vector<std::string>{},
          view.snapshot.jobs_hidden || std::ranges::count(names, "switches") > 0,
          std::ranges::count(names, "time-min") > 0};
}

/// Slurm 23.02 forgets the --exclude of a job that also has --nodelist, and then offers the excluded nodes.
/// Only the plugin tells of that option, and a job without a token may not have passed through it.
bool may_have_lost_exclusions(const wire::JobVariables& job, const JobOptions& options,
                              const Snapshot& snapshot) {
  return snapshot.slurm_version.starts_with("23.02") && !options.required_nodes.empty() &&
         (job.text("SPANK_SADVISE_TOKEN").empty() ||
          std::ranges::count(split_list(job.text("SPANK_SADVISE_OPTIONS")), "exclude") > 0);
}

std::optional<Reason> obstacle_to_move(const wire::JobVariables& job, const SlurmPartition* partition,
                                       const Snapshot& snapshot) {
  if (job.text("SLURM_CLUSTER_NAME") != snapshot.cluster) return ReasonCode::other_cluster;
  if (partition == nullptr) return ReasonCode::partition_unavailable;
  if (topology_kind(topology_plugin_of(snapshot, *partition)) == TopologyKind::other)
    return ReasonCode::topology_plugin;
  // Slurm selects for each count in turn, and a move in one part could make the whole fail.
  if (job.text("SLURM_JOB_CONSTRAINTS").find('*') != std::string::npos) return ReasonCode::feature_counts;
  if (const auto leader = job.number("SLURM_HET_JOB_ID"); leader && may_block_a_component(*leader, snapshot))
    return Reason{ReasonCode::heterogeneous,
                  "a move could take nodes that another component of the job needs"};
  return std::nullopt;
}

Occupancy occupancy_of(char state) {
  if (state == wire::idle) return Occupancy::idle;
  return state == wire::in_use || state == wire::substitute ? Occupancy::shared : Occupancy::unavailable;
}

class StartDecider {
 public:
  StartDecider(const wire::Question& question, std::shared_ptr<const PreparedCluster> cluster,
               const JobPolicy& policy, const Context& context)
      : question_(question), cluster_(std::move(cluster)), policy_(policy), context_(context) {}

  /// Fills in the decision's candidates, and the answer unless the job is to be left alone.
  Advice decide(TimedWorker<SearchResult>& searcher, Clock::time_point deadline, Decision& decision,
                wire::Answer& answer) const {
    const std::vector<std::string> names = expand_hostlist(question_.offer);
    if (names.size() != question_.states.size())
      throw Error("the selector's offer does not match its states");
    std::vector<std::string> baseline;
    for (std::size_t place = 0; place < names.size(); ++place) {
      if (question_.baseline[place] == wire::included) baseline.push_back(names[place]);
    }
    decision.baseline = {compress_hostlist(baseline)};

    if (policy_.left_alone) return {Action::none, *policy_.left_alone};
    if (!policy_.site.placement) return {Action::none, ReasonCode::placement_off};
    if (!cluster_) return {Action::none, ReasonCode::no_snapshot};
    const Snapshot& snapshot = cluster_->view->snapshot;
    const auto found = std::ranges::find(snapshot.partitions, question_.job.text("SLURM_JOB_PARTITION"),
                                         &SlurmPartition::name);
    const SlurmPartition* const partition = found == snapshot.partitions.end() ? nullptr : &*found;
    if (const auto obstacle = obstacle_to_move(question_.job, partition, snapshot))
      return {Action::none, *obstacle};

    JobOptions options = options_of(question_.job, *cluster_->view);
    std::ranges::sort(options.required_nodes);
    if (options.has_flexible_time) return {Action::none, ReasonCode::time_min};
    // Leaves are counted in the default topology.
    if (options.wants_switches && partition->own_topology_plugin)
      return {Action::none, ReasonCode::topology_plugin};
    const auto is_required = [&](const std::string& name) {
      return std::ranges::binary_search(options.required_nodes, name);
    };
    if (std::ranges::all_of(baseline, is_required) ||
        may_have_lost_exclusions(question_.job, options, snapshot))
      return {Action::none, ReasonCode::own_node_list};

    if (keeps_suspect_for_limit(names)) {
      return {Action::none,
              {ReasonCode::shared_nodes,
               "a limit of an association or QOS counts nodes, so the job keeps a suspect that it shares"}};
    }

    const StartPlanner planner = planner_for(names, baseline.size(), *partition, options);
    const std::optional<NodeQuery> query = planner.query();
    const auto search = query ? searcher.run(search_for(*query), deadline) : std::nullopt;
    const Cluster& nodes = cluster_->model->network->cluster;
    const StartChoice chosen = planner.conclude(nodes, search ? std::optional(search->choice) : std::nullopt);
    if (chosen.choice) {
      decision.baseline = candidate_of(nodes, chosen.choice->baseline);
      decision.advised = candidate_of(nodes, chosen.choice->advised);
    }
    if (chosen.proposals.empty())
      return {Action::none, query && !search ? ReasonCode::search_late : chosen.reason};
    if (chosen.reason.code == ReasonCode::faster_nodes && search->insensitivity)
      return {Action::none, *search->insensitivity};
    if (policy_.action() == Action::offered) write_proposals(chosen.proposals, planner.groups(), answer);
    return {policy_.action(), chosen.reason};
  }

 private:
  /// A node in use may already count against the job's limit, and any other would add to the count.
  bool is_kept_for_limit(std::size_t place) const {
    return cluster_->view->snapshot.node_limits != NodeLimits::none &&
           question_.baseline[place] == wire::included &&
           occupancy_of(question_.states[place]) == Occupancy::shared;
  }

  bool keeps_suspect_for_limit(const std::vector<std::string>& names) const {
    const Cluster& nodes = cluster_->model->network->cluster;
    for (std::size_t place = 0; place < names.size(); ++place) {
      const auto id = is_kept_for_limit(place) ? nodes.find_node(names[place]) : std::nullopt;
      if (id && nodes.nodes()[*id].verdict == Verdict::suspect) return true;
    }
    return false;
  }

  StartPlanner planner_for(const std::vector<std::string>& names, std::size_t nodes,
                           const SlurmPartition& partition, const JobOptions& options) const {
    const StartingJob job{.cpus_per_node = question_.job.cpus() / std::max<std::size_t>(nodes, 1),
                          .is_one_node = nodes == 1,
                          .may_share_cpus = partition.may_share_cpus,
                          .is_heterogeneous = question_.job.number("SLURM_HET_JOB_ID").has_value()};
    std::vector<OfferedNode> offer;
    offer.reserve(names.size());
    for (std::size_t place = 0; place < names.size(); ++place) {
      const bool is_in_baseline = question_.baseline[place] == wire::included;
      const bool is_required =
          is_kept_for_limit(place) || std::ranges::binary_search(options.required_nodes, names[place]);
      const auto node = cluster_->catalog.offer(
          names[place], is_required ? Occupancy::unavailable : occupancy_of(question_.states[place]),
          is_in_baseline, job, question_.states[place] == wire::substitute);
      if (!node && is_in_baseline) throw Error(names[place] + " is not in the topology");
      offer.push_back(node.value_or(OfferedNode{}));
    }
    return {std::move(offer), options.wants_switches};
  }

  std::function<SearchResult()> search_for(NodeQuery query) const {
    query.background = cluster_->background;
    const AskingJob job{cluster_->model, context_.caller.user_id, policy_.advise_options.tag,
                        [name = question_.job.text("SLURM_JOB_NAME")] { return name; }};
    return [query = std::move(query), job, cluster = cluster_, pattern = policy_.advise_options.pattern,
            library = first_mpi_library(context_.config.mpi)]() mutable {
      query.traffic =
          PatternTraffic{.pattern = pattern.value_or(PatternTraffic{}.pattern), .library = library};
      if (!pattern) use_last_profile(job, library, query);
      const NodeChoice choice = choose_nodes(*job.model->network, query);
      return SearchResult{choice, choice.clear_gain ? insensitivity(job.model->history(), choice, job.user_id,
                                                                    job.tag, job.name())
                                                    : std::nullopt};
    };
  }

  static void write_proposals(const std::vector<OfferSubset>& proposals,
                              const std::vector<std::uint8_t>& groups, wire::Answer& answer) {
    for (const std::uint8_t group : groups)
      answer.groups += group == 0 ? '-' : static_cast<char>('a' + group - 1);
    for (const OfferSubset& proposal : proposals) {
      std::string& letters = answer.proposals.emplace_back();
      for (const bool has_node : proposal) letters += has_node ? wire::included : wire::left_out;
    }
  }

  const wire::Question& question_;
  const std::shared_ptr<const PreparedCluster> cluster_;
  const JobPolicy& policy_;
  const Context& context_;
};

}  // namespace

PreparedCluster::PreparedCluster(std::shared_ptr<const ClusterView> its_view,
                                 std::shared_ptr<const Model> its_model)
    : view(std::move(its_view)),
      model(std::move(its_model)),
      catalog(view->snapshot, model->network->cluster,
              model->slurms_cluster ? *model->slurms_cluster : model->network->cluster),
      background(background_load(*model->network, view->snapshot.jobs)) {}

wire::Answer decide_start(const wire::Question& question,
                          const std::shared_ptr<const PreparedCluster>& cluster, const Context& context,
                          TimedWorker<SearchResult>& searcher, Clock::time_point deadline) {
  const JobPolicy policy = policy_of(question.job, context);
  protocol::StartDecision start{
      .decision = {.token = random_token(),
                   .decided_at = std::time(nullptr),
                   .user_id = context.caller.user_id,
                   .mode = policy.site.mode,
                   .words = write_words(policy.advise_options),
                   .is_at_start = true},
      .restarts = static_cast<std::uint32_t>(question.job.number("SLURM_JOB_RESTART_COUNT").value_or(0)),
      .submission_token = question.job.text("SPANK_SADVISE_TOKEN").substr(0, max_name_length)};
  wire::Answer answer;
  try {
    start.decision.advice =
        StartDecider(question, cluster, policy, context).decide(searcher, deadline, start.decision, answer);
  } catch (const Error& error) {
    start.decision.advice = {Action::none, {ReasonCode::not_modelled, error.what()}};
  }
  answer.record = protocol::encode(start);
  // A job that could not be recorded is not moved.
  return answer.record.size() <= wire::max_record_bytes ? answer : wire::Answer{};
}

}  // namespace sadvise::jobs
