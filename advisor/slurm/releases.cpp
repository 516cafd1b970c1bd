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
#if SLURM_SINCE(26, 5)
  // Without this parameter, Slurm groups a step's ranks by switch. sadvise assumes that they follow the node
  // names, so its order could move rank 0 and change the results of reductions.
  return text(configuration.version).starts_with("26.05.") &&
         (configuration.select_type_param & SELECT_NO_DIST_TOPO_BLOCK) != 0;
#else
  return text(configuration.version).starts_with("22.05.");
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

bool has_own_topology([[maybe_unused]] const partition_info_t& partition) {
#if SLURM_SINCE(25, 5)
  return !text(partition.topology_name).empty();
#else
  return false;
#endif
}

std::uint32_t id_of(const slurm_job_info_t& job) {
#if SLURM_SINCE(26, 5)
  return job.step_id.job_id;
#else
  return job.job_id;
#endif
}

int load_steps(job_step_info_response_msg_t** steps) {
#if SLURM_SINCE(25, 11)
  return slurm_get_job_steps(nullptr, steps, SHOW_ALL | SHOW_LOCAL);
#else
  return slurm_get_job_steps(0, NO_VAL, NO_VAL, steps, SHOW_ALL | SHOW_LOCAL);
#endif
}

#if SLURM_SINCE(23, 11)

namespace {

/// The records are private to the topology plugins, and not all of those load into a program that links
/// libslurm.
std::vector<std::string> shown_topology(const slurm_conf_t& configuration) {
  constexpr const char* script =
      R"(unset SLURM_TOPO_LEN SLURM_JSON SLURM_YAML; exec "$0" show topology 2>&1)";
  // scontrol may make several calls, and has MessageTimeout for each.
  const std::chrono::seconds timeout{3 * std::max<int>(configuration.msg_timeout, 10)};
  const auto shown = run_with_timeout({"/bin/sh", "-c", script, SADVISE_SCONTROL}, timeout);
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

Switches load_switches(const slurm_conf_t& configuration) {
  // A topology.yaml overrides TopologyPlugin, so the records say more than the configuration.
  Switches switches{text(configuration.topology_plugin)};
  for (const std::string& line : shown_topology(configuration)) {
    auto fields = fields_of(line);
    if (fields.contains("SwitchName")) {
      switches.plugin = "topology/tree";
      switches.all.push_back(
          {fields["SwitchName"], fields["Level"] == "0" ? fields["Nodes"] : "", fields["Switches"]});
    } else if (fields.contains("BlockName")) {
      switches.plugin = "topology/block";
      // Where larger blocks are listed too, the smallest come first.
      for (const std::string& node : host_names(fields["Nodes"].c_str()))
        switches.blocks.emplace(node, fields["BlockName"]);
    } else if (fields.contains("Nodes") && !fields.contains("AggregatedBlock")) {
      return {"Slurm's topology plugin"};
    }
  }
  return switches;
}

#else

Switches load_switches(const slurm_conf_t& configuration) {
  topo_info_response_msg_t* loaded = nullptr;
  if (slurm_load_topo(&loaded) != SLURM_SUCCESS) fail("read the topology from slurmctld");
  const std::unique_ptr<topo_info_response_msg_t, decltype(&slurm_free_topo_info_msg)> owner(
      loaded, slurm_free_topo_info_msg);
  Switches switches{text(configuration.topology_plugin)};
  for (const topo_info_t& each : std::span(loaded->topo_array, loaded->record_count))
    switches.all.push_back({text(each.name), each.level == 0 ? text(each.nodes) : "", text(each.switches)});
  return switches;
}

#endif

}  // namespace sadvise::slurm
