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

#include "advisor/slurm/accounting.hpp"
#include "advisor/slurm/convert.hpp"
#include "advisor/slurm/leaks.hpp"
#include "advisor/slurm/releases.hpp"
#include "advisor/slurm/site_settings.hpp"
#include "advisor/slurm/step_layout.hpp"
#include "advisor/slurm/topologies.hpp"
#include "advisor/system/accounts.hpp"
#include "advisor/system/rate_limiter.hpp"
#include "models/core/error.hpp"

namespace sadvise::slurm {

/// slurmctld does not show a table to this account.
struct Refusal : Error {
  explicit Refusal(std::string_view table)
      : Error(fmt::format(
                  "cannot read {0} from slurmctld: its PrivateData hides them from {1}; make that account a "
                  "Slurm operator, as with `sacctmgr add user {1} account=root adminlevel=operator`",
                  table, user_name(getuid())),
              Fault::unavailable) {}
};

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
    if (errno == ESLURM_ACCESS_DENIED) throw Refusal{name};
    if (errno != SLURM_NO_CHANGE_IN_DATA) fail(fmt::format("read {} from slurmctld", name));
    return false;
  }

  /// The next reading then fetches it, whether or not it has changed.
  void forget() { message_.reset(); }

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
  Topologies topologies;
  Accounting accounting;
  std::optional<CallLimit> call_limit;
  /// Under a limit, the configuration and the partitions are not read again before then.
  Clock::time_point settings_due_at;
  /// slurmctld logs each refusal, so it is not asked again before then, unless its configuration or our
  /// account's level changes.
  Clock::time_point refused_until;
  std::optional<Refusal> refusal;
  bool has_selector_file = false;

  void refresh_all() {
    const Clock::time_point now = Clock::now();
    const bool are_settings_due = now >= settings_due_at;
    if (are_settings_due) {
      refresh_configuration();
      refresh_accounting();
    }
    if (refusal && now < refused_until) throw Refusal(*refusal);
    try {
      refresh_state(are_settings_due || refusal);
      refusal.reset();
    } catch (const Refusal& refused) {
      constexpr std::chrono::minutes retry_interval{10};
      refusal = refused;
      refused_until = now + retry_interval;
      throw;
    }
    constexpr int calls_between_settings = 20;
    if (are_settings_due && call_limit) settings_due_at = now + calls_between_settings * call_limit->interval;
  }

  void refresh_configuration() {
    if (!configuration.refresh("the configuration", slurm_load_ctl_conf)) return;
    topologies.forget();
    has_selector_file = finds_selector(text(configuration->plugindir));
    call_limit = is_slurms_own_account(*configuration) ? std::nullopt
                                                       : call_limit_in(text(configuration->slurmctld_params));
    accounting.forget();
    refused_until = {};
  }

  void refresh_accounting() {
    const bool saw_everything = accounting.sees_everything();
    accounting.refresh(*configuration);
    if (accounting.sees_everything() == saw_everything) return;
    jobs.forget();
    refused_until = {};
  }

  void refresh_state(bool with_partitions) {
    if (with_partitions) {
      partitions.refresh("the partitions", [](time_t since, auto** out) {
        return slurm_load_partitions(since, out, SHOW_ALL);
      });
    }
    // Jobs are read before nodes. A job that starts in between then still shows as waiting, which is safer
    // than its nodes showing as free.
    jobs.refresh("the jobs",
                 [](time_t since, auto** out) { return slurm_load_jobs(since, out, SHOW_ALL | SHOW_LOCAL); });
    accounting.see(*jobs);
    refresh(nodes);
    slurm_populate_node_partitions(const_cast<node_info_msg_t*>(&*nodes),
                                   const_cast<partition_info_msg_t*>(&*partitions));
    topologies.refresh(*configuration, *nodes, *partitions);
  }
};

Reader::Reader() : tables_(std::make_unique<Tables>()) { initialise(); }
Reader::~Reader() = default;

Snapshot Reader::snapshot() {
  Tables& tables = *tables_;
  tables.refresh_all();
  const slurm_conf_t& configuration = *tables.configuration;
  const Selection selection = selection_of(configuration);
  const bool are_jobs_private = (configuration.private_data & PRIVATE_DATA_JOBS) != 0;
  Snapshot snapshot{.cluster = text(configuration.cluster_name),
                    .slurm_version = text(configuration.version),
                    .takes_rank_order = takes_rank_order(configuration),
                    .fits_tasks_to_leaves = fits_tasks_to_leaves(),
                    .topology_plugin = tables.topologies.all().front().plugin,
                    .memory_is_allocated = selection.allocates_memory,
                    .packs_nodes = selection.packs_nodes,
                    .has_accounting = has_slurmdbd(configuration),
                    .node_limits = tables.accounting.node_limits(),
                    .jobs_hidden = are_jobs_private && !tables.accounting.sees_everything(),
                    .nodes_refuse_questions = are_jobs_private && !is_slurms_own_account(configuration),
                    .step_management = step_management_in(configuration),
                    .taken_at = std::time(nullptr),
                    .slurm_user_id = configuration.slurm_user_id,
                    .has_selector_file = tables.has_selector_file,
                    .orders_ranks_by_topology = orders_ranks_by_topology(configuration),
                    .call_limit = tables.call_limit};

  for (const node_info_t& node : std::span(tables.nodes->node_array, tables.nodes->record_count)) {
    if (node.name == nullptr) continue;
    snapshot.nodes.push_back(convert(node));
    snapshot.nodes.back().block = tables.topologies.blocks_of(node.name);
  }
  const std::span partitions(tables.partitions->partition_array, tables.partitions->record_count);
  const std::string preemption = text(configuration.preempt_type);
  for (const partition_info_t& partition : partitions) {
    snapshot.partitions.push_back(convert(partition, configuration));
    tables.topologies.describe(partition, snapshot.partitions.back());
    const auto is_lower = [&](const partition_info_t& other) {
      return other.priority_tier < partition.priority_tier;
    };
    snapshot.partitions.back().may_preempt = preemption.ends_with("partition_prio")
                                                 ? std::ranges::any_of(partitions, is_lower)
                                                 : !preemption.empty() && !preemption.ends_with("none");
  }
  for (const slurm_job_info_t& job : std::span(tables.jobs->job_array, tables.jobs->record_count)) {
    // The copy of a job that its own cluster has started loses its id, and older releases still list it.
    if (id_of(job) != NO_VAL) snapshot.jobs.push_back(convert(job, snapshot.cluster));
  }
  return snapshot;
}

const std::vector<SlurmTopology>& Reader::topologies() const { return tables_->topologies.all(); }

std::vector<std::string> load_step_nodes(std::uint32_t job, std::uint32_t step, StepManager manager) {
  initialise();
  return manager == StepManager::none ? step_nodes_from_library(job, step)
                                      : step_nodes_from_sattach(job, step);
}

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
