#include "advisor/slurm/controller.hpp"

#include <fmt/format.h>
#include <slurm/slurm_errno.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <ctime>
#include <filesystem>
#include <mutex>
#include <span>
#include <sstream>
#include <unordered_map>

#include "advisor/slurm/convert.hpp"
#include "advisor/slurm/leaks.hpp"
#include "advisor/slurm/releases.hpp"

namespace sadvise::slurm {

/// One of slurmctld's tables, which it sends again only if it has changed.
template <class Message, void (*Free)(Message*)>
class Table {
 public:
  /// Returns whether it had changed. `load` takes the time of the copy at hand, and where to put a newer one.
  template <class Load>
  bool refresh(std::string_view name, Load load) {
    Message* fresh = nullptr;
    if (load(message_ ? message_->last_update : 0, &fresh) == SLURM_SUCCESS) {
      message_.reset(fresh);
      if constexpr (!std::same_as<Message, slurm_conf_t>) free_leaked_strings(*fresh);
      return true;
    }
    if (errno != SLURM_NO_CHANGE_IN_DATA) fail(fmt::format("read {} from slurmctld", name));
    return false;
  }

  const Message& operator*() const { return *message_; }
  const Message* operator->() const { return message_.get(); }

 private:
  std::unique_ptr<Message, void (*)(Message*)> message_{nullptr, Free};
};

namespace {

/// slurm_init ends the process if there is no slurm.conf, so it is called only when Slurm is first needed.
void initialise() {
  static std::once_flag once;
  std::call_once(once, [] { slurm_init(nullptr); });
}

bool finds_selector(const std::string& plugin_folders) {
  std::istringstream folders(plugin_folders);
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::error_code missing;
    const auto file = std::filesystem::canonical(folder + "/select_cons_tres.so", missing);
    if (!missing) return file.parent_path().string().ends_with("/sadvise/select");
  }
  return false;
}

using NodeTable = Table<node_info_msg_t, slurm_free_node_info_msg>;

bool refresh(NodeTable& nodes) {
  return nodes.refresh("the nodes", [](time_t since, auto** out) {
    return slurm_load_node(since, out, SHOW_ALL | SHOW_DETAIL);
  });
}

}  // namespace

struct Reader::Tables {
  Table<slurm_conf_t, free_configuration> configuration;
  NodeTable nodes;
  Table<partition_info_msg_t, slurm_free_partition_info_msg> partitions;
  Table<job_info_msg_t, slurm_free_job_info_msg> jobs;
  Table<job_step_info_response_msg_t, slurm_free_job_step_info_response_msg> steps;
  std::optional<Switches> switches;
  bool has_selector_file = false;
  bool steps_are_stale = true;
  bool saw_other_users = false;

  void refresh_all() {
    if (configuration.refresh("the configuration", slurm_load_ctl_conf)) {
      switches.reset();
      has_selector_file = finds_selector(text(configuration->plugindir));
    }
    if (!switches) switches = load_switches(*configuration);
    partitions.refresh("the partitions",
                       [](time_t since, auto** out) { return slurm_load_partitions(since, out, SHOW_ALL); });
    // Jobs are read before nodes. A job that starts in between then still shows as waiting, which is safer
    // than its nodes showing as free.
    steps_are_stale |= jobs.refresh("the jobs", [](time_t since, auto** out) {
      return slurm_load_jobs(since, out, SHOW_ALL | SHOW_LOCAL);
    });
    // slurmctld marks the job table as changed when a step changes, so steps need reading only then.
    if (steps_are_stale) steps.refresh("the steps", [](time_t, auto** out) { return load_steps(out); });
    steps_are_stale = false;
    refresh(nodes);
    slurm_populate_node_partitions(const_cast<node_info_msg_t*>(&*nodes),
                                   const_cast<partition_info_msg_t*>(&*partitions));
  }
};

Reader::Reader() : tables_(std::make_unique<Tables>()) { initialise(); }
Reader::~Reader() = default;

Snapshot Reader::snapshot() {
  Tables& tables = *tables_;
  tables.refresh_all();
  const slurm_conf_t& configuration = *tables.configuration;
  const Selection selection = selection_of(configuration);
  Snapshot snapshot{.cluster = text(configuration.cluster_name),
                    .slurm_version = text(configuration.version),
                    .takes_rank_order = takes_rank_order(configuration),
                    .fits_tasks_to_leaves = fits_tasks_to_leaves(),
                    .topology_plugin = tables.switches->plugin,
                    .memory_is_allocated = selection.allocates_memory,
                    .packs_nodes = selection.packs_nodes,
                    .has_accounting = text(configuration.accounting_storage_type).ends_with("slurmdbd"),
                    .taken_at = std::time(nullptr),
                    .slurm_user_id = configuration.slurm_user_id,
                    .has_selector_file = tables.has_selector_file};

  for (const node_info_t& node : std::span(tables.nodes->node_array, tables.nodes->record_count)) {
    if (node.name == nullptr) continue;
    snapshot.nodes.push_back(convert(node));
    if (const auto block = tables.switches->blocks.find(node.name); block != tables.switches->blocks.end())
      snapshot.nodes.back().block = block->second;
  }
  const std::span partitions(tables.partitions->partition_array, tables.partitions->record_count);
  const std::string preemption = text(configuration.preempt_type);
  for (const partition_info_t& partition : partitions) {
    snapshot.partitions.push_back(convert(partition, configuration));
    const auto is_lower = [&](const partition_info_t& other) {
      return other.priority_tier < partition.priority_tier;
    };
    snapshot.partitions.back().may_preempt = preemption.ends_with("partition_prio")
                                                 ? std::ranges::any_of(partitions, is_lower)
                                                 : !preemption.empty() && !preemption.ends_with("none");
  }
  std::unordered_map<std::uint32_t, std::vector<SlurmStep>> steps_of_job;
  for (const job_step_info_t& step : std::span(tables.steps->job_steps, tables.steps->job_step_count)) {
    if (step.step_id.step_id > SLURM_MAX_NORMAL_STEP_ID) continue;
    steps_of_job[step.step_id.job_id].push_back({step.step_id.step_id, host_names(step.nodes)});
  }
  for (const slurm_job_info_t& job : std::span(tables.jobs->job_array, tables.jobs->record_count)) {
    snapshot.jobs.push_back(convert(job, snapshot.cluster));
    if (auto steps = steps_of_job.extract(id_of(job))) snapshot.jobs.back().steps = std::move(steps.mapped());
    if (job.user_id != getuid()) tables.saw_other_users = true;
  }
  // Slurm does not say whether we are one of its operators; only another user's job proves it.
  snapshot.jobs_hidden =
      (configuration.private_data & PRIVATE_DATA_JOBS) != 0 && getuid() != 0 && !tables.saw_other_users;
  return snapshot;
}

const std::vector<SwitchInfo>& Reader::switches() const { return tables_->switches.value().all; }

std::map<std::string, std::uint32_t> load_weights(const std::vector<std::string>& wanted) {
  initialise();
  std::map<std::string, std::uint32_t> weights;
  NodeTable nodes;
  const auto take_weights = [&] {
    for (const node_info_t& node : std::span(nodes->node_array, nodes->record_count)) {
      if (node.name != nullptr) weights.emplace(node.name, node.weight);
    }
  };
  refresh(nodes);
  take_weights();
  for (std::string name : wanted) {
    if (weights.contains(name)) continue;
    // Only a request by name shows a hidden cloud node.
    nodes.refresh("the node " + name, [&](time_t, auto** out) {
      return slurm_load_node_single(out, name.data(), SHOW_ALL | SHOW_FUTURE);
    });
    take_weights();
  }
  return weights;
}

void set_weight(const std::vector<std::string>& nodes, std::uint32_t weight) {
  initialise();
  std::string names = fmt::format("{}", fmt::join(nodes, ","));
  update_node_msg_t update;
  slurm_init_update_node_msg(&update);
  update.node_names = names.data();
  update.weight = weight;
  if (slurm_update_node(&update) != SLURM_SUCCESS) fail(fmt::format("set the weight of {:.100}", names));
}

}  // namespace sadvise::slurm
