#include "advisor/slurm/releases.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <span>
#include <sstream>

#include "advisor/slurm/convert.hpp"
#include "advisor/system/child.hpp"
#include "models/core/error.hpp"

#define SLURM_SINCE(year, month) (SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(year, month, 0))

#if !SLURM_SINCE(22, 5)
#error "sadvise needs Slurm 22.05 or later"
#endif

namespace sadvise::slurm {

void free_configuration(slurm_conf_t* configuration) {
#if SLURM_SINCE(26, 5)
  slurm_free_conf(configuration);
#else
  slurm_free_ctl_conf(configuration);
#endif
}

Selection selection_of(const slurm_conf_t& configuration) {
  const auto has = [&](std::uint32_t flag) { return (configuration.select_type_param & flag) != 0; };
#if SLURM_SINCE(25, 11)
  return {has(SELECT_MEMORY), has(SELECT_PACK_NODES), has(SELECT_LLN)};
#else
  return {has(CR_MEMORY), has(CR_PACK_NODES), has(CR_LLN)};
#endif
}

bool takes_rank_order(const slurm_conf_t& configuration) {
  // slurmctld may be ahead of this build during an upgrade. Only a build for 26.05 knows that release's
  // order.
  constexpr std::string_view latest_known = SLURM_SINCE(26, 5) ? "26.05" : "25.11";
  return text(configuration.version).substr(0, latest_known.size()) <= latest_known;
}

bool orders_ranks_by_topology([[maybe_unused]] const slurm_conf_t& configuration) {
#if SLURM_SINCE(26, 5)
  return (configuration.select_type_param & SELECT_NO_DIST_TOPO_BLOCK) == 0 &&
         text(configuration.select_type).ends_with("cons_tres");
#else
  return false;
#endif
}

bool fits_tasks_to_leaves() { return SLURM_SINCE(26, 5); }

Allocated allocated_on(const node_info_t& node) {
#if SLURM_SINCE(25, 5)
  return {node.alloc_cpus, node.alloc_memory};
#else
  Allocated allocated;
  slurm_get_select_nodeinfo(node.select_nodeinfo, SELECT_NODEDATA_SUBCNT, NODE_STATE_ALLOCATED,
                            &allocated.cpus);
  slurm_get_select_nodeinfo(node.select_nodeinfo, SELECT_NODEDATA_MEM_ALLOC, NODE_STATE_ALLOCATED,
                            &allocated.memory_mb);
  return allocated;
#endif
}

std::string topology_name_of([[maybe_unused]] const partition_info_t& partition) {
#if SLURM_SINCE(25, 5)
  return text(partition.topology_name);
#else
  return "";
#endif
}

std::string place_in_topology([[maybe_unused]] const node_info_t& node) {
#if SLURM_SINCE(25, 5)
  return text(node.topology_str);
#else
  return "";
#endif
}

std::uint32_t id_of(const slurm_job_info_t& job) {
#if SLURM_SINCE(26, 5)
  return job.step_id.job_id;
#else
  return job.job_id;
#endif
}

bool is_own_limit(std::uint32_t reason) {
  // Slurm never renumbers its reasons, and has added those for limits in runs.
  const auto is_within = [&](job_state_reason first, job_state_reason last) {
    return reason >= first && reason <= last;
  };
#if SLURM_SINCE(24, 5)
  if (is_within(WAIT_QOS_MAX_BB_RUN_MINS_PER_ACCT, WAIT_QOS_MAX_UNK_RUN_MINS_PER_USER)) return true;
#endif
  return is_within(WAIT_ASSOC_JOB_LIMIT, WAIT_ASSOC_TIME_LIMIT) ||
         is_within(FAIL_ACCOUNT, WAIT_QOS_TIME_LIMIT) || is_within(WAIT_QOS, WAIT_ACCOUNT) ||
         is_within(WAIT_QOS_GRP_CPU, WAIT_ARRAY_TASK_LIMIT) ||
         is_within(WAIT_ASSOC_GRP_UNK, WAIT_QOS_MIN_BB) ||
         is_within(WAIT_QOS_MAX_BB_PER_ACCT, WAIT_ACCOUNT_POLICY) ||
         is_within(WAIT_PN_MEM_LIMIT, WAIT_QOS_MIN_BILLING);
}

StepManagement step_management_in([[maybe_unused]] const slurm_conf_t& configuration) {
#if SLURM_SINCE(24, 5)
  if ((configuration.prolog_flags & PROLOG_FLAG_CONTAIN) == 0) return StepManagement::no_job;
  const bool is_default = text(configuration.slurmctld_params).find("enable_stepmgr") != std::string::npos;
  return is_default ? StepManagement::every_job : StepManagement::on_request;
#else
  return StepManagement::no_job;
#endif
}

StepManager step_manager_in([[maybe_unused]] const slurm_job_info_t& job) {
#if SLURM_SINCE(24, 5)
  if ((job.bitflags & STEPMGR_ENABLED) == 0) return StepManager::none;
  // A job keeps the oldest protocol among its nodes at its start, also through an upgrade.
  constexpr unsigned protocol_of_25_05 = 43U << 8U;
  return job.start_protocol_ver >= protocol_of_25_05 ? StepManager::sound : StepManager::leaking;
#else
  return StepManager::none;
#endif
}

#if SLURM_SINCE(23, 11)

namespace {

/// The records are private to the topology plugins, and not all of those load into a program that links
/// libslurm.
std::vector<std::string> shown_topology(const slurm_conf_t& configuration, const std::string& name) {
  constexpr const char* script =
      R"(unset SLURM_TOPO_LEN SLURM_JSON SLURM_YAML; exec "$0" show topology ${1:+"$1"} 2>&1)";
  // scontrol may make several calls, and has MessageTimeout for each.
  const std::chrono::seconds timeout{3 * std::max<int>(configuration.msg_timeout, 10)};
  const auto shown = run_with_timeout({"/bin/sh", "-c", script, SADVISE_SCONTROL, name}, timeout);
  const std::string failure = "cannot read the topology with scontrol: ";
  if (!shown)
    throw Error(failure + "it did not end within " + std::to_string(timeout.count()) + " s",
                Fault::unavailable);
  // It exits with 0 also when slurmctld does not answer.
  const auto is_error_line = [](const std::string& line) {
    return line.find("slurm_load_topo") != std::string::npos;
  };
  if (!shown->succeeded || std::ranges::any_of(shown->lines, is_error_line))
    throw Error(failure + (shown->lines.empty() ? "it failed" : shown->lines.front()), Fault::unavailable);
  return shown->lines;
}

std::map<std::string, std::string> fields_of(const std::string& line) {
  std::map<std::string, std::string> fields;
  std::istringstream words(line);
  for (std::string word; words >> word;) {
    const std::size_t equals = word.find('=');
    fields[word.substr(0, equals)] = word.substr(equals + 1);
  }
  return fields;
}

}  // namespace

SlurmTopology load_topology(const slurm_conf_t& configuration, const std::string& name) {
  // A topology.yaml overrides TopologyPlugin, so the records say more than the configuration. Only
  // topology/3d_torus has none and yet is not flat.
  const std::string configured = text(configuration.topology_plugin);
  SlurmTopology topology{configured.ends_with("3d_torus") ? configured : "topology/flat"};
  for (const std::string& line : shown_topology(configuration, name)) {
    auto fields = fields_of(line);
    if (fields.contains("SwitchName")) {
      topology.plugin = "topology/tree";
      topology.switches.push_back(
          {fields["SwitchName"], fields["Level"] == "0" ? fields["Nodes"] : "", fields["Switches"]});
    } else if (fields.contains("BlockName")) {
      topology.plugin = "topology/block";
      topology.switches.push_back({fields["BlockName"], fields["Nodes"]});
    } else if (fields.contains("RingName")) {
      return {"topology/ring"};
    } else if (fields.contains("TorusName")) {
      return {"topology/torus3d"};
    } else if (fields.contains("Nodes") && !fields.contains("AggregatedBlock")) {
      return {"Slurm's topology plugin"};
    }
  }
  return topology;
}

#else

SlurmTopology load_topology(const slurm_conf_t& configuration, const std::string& /*name*/) {
  topo_info_response_msg_t* loaded = nullptr;
  if (slurm_load_topo(&loaded) != SLURM_SUCCESS) fail("read the topology from slurmctld");
  const std::unique_ptr<topo_info_response_msg_t, decltype(&slurm_free_topo_info_msg)> owner(
      loaded, slurm_free_topo_info_msg);
  SlurmTopology topology{text(configuration.topology_plugin)};
  for (const topo_info_t& each : std::span(loaded->topo_array, loaded->record_count))
    topology.switches.push_back(
        {text(each.name), each.level == 0 ? text(each.nodes) : "", text(each.switches)});
  return topology;
}

#endif

}  // namespace sadvise::slurm
