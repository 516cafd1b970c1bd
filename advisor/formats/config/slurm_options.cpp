#include "advisor/formats/config/slurm_options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <set>

#include "advisor/formats/text/hostlist.hpp"
#include "advisor/formats/text/text.hpp"

// Names and value spellings are those of src/common/slurm_opt.c in Slurm 22.05 to 26.05.

namespace sadvise {
namespace {

using Value = const std::string&;

std::uint32_t positive(Value value) {
  const auto count = parse_count(value);
  if (!count || *count == 0 || *count > std::numeric_limits<std::int32_t>::max()) throw Error("not a count");
  return *count;
}

/// Slurm prints megabytes bare, or with a suffix for a power of 1024 of them. Zero comes out as "0?".
std::uint64_t megabytes(Value value) {
  if (value == "0?") return 0;
  const std::size_t power = value.empty() ? std::string::npos : std::string_view("MGTP").find(value.back());
  const bool bare = power == std::string::npos;
  const auto count = parse_count(bare ? value : value.substr(0, value.size() - 1));
  if (!count) throw Error("not a size");
  return bare ? *count : *count << (10 * power);
}

void add_gpus(std::vector<Gres>& resources, Value list) {
  for (const std::string& entry : split_list(list)) resources.push_back(parse_gres("gpu:" + entry).at(0));
}

void read_constraint(Request& request, std::string_view expression) {
  const bool all = expression.find_first_of("&,") != std::string_view::npos;
  const bool any = expression.find('|') != std::string_view::npos;
  if ((all && any) || expression.find_first_of("[(*") != std::string_view::npos) throw Error("too rich");
  for (const std::string& clause : split_list(expression, '&')) {
    for (const std::string& term : split_list(clause)) request.features.push_back(split_list(term, '|'));
  }
}

void read_nodes(Request& request, Value value) {
  if (value.find_first_of("-,") == std::string::npos) {
    request.nodes = positive(value);
  } else {
    request.left_to_slurm = Reason{ReasonCode::node_range};
  }
}

void read_hint(Request& request, Value value) {
  if (value == "nomultithread" || value == "compute_bound") {
    request.threads_per_core = 1;
  } else if (value != "multithread") {
    throw Error("changes the number of usable cores");
  }
}

void read_distribution(Request& /*request*/, Value value) {
  if (value.starts_with("arbitrary") || value.ends_with("pack")) throw Error("changes the set of nodes");
}

/// --gpus counts over the whole job.
void spread_gpus(Request& request, Value total) {
  if (!request.nodes) throw Error("the number of nodes depends on it");
  std::vector<Gres> gpus;
  add_gpus(gpus, total);
  for (Gres& gres : gpus) {
    gres.count = (gres.count + *request.nodes - 1) / *request.nodes;
    request.gres_per_node.push_back(gres);
  }
}

/// As in "cpu=2,gres/gpu:a100=1,license/solver=1"; before 24.05 with colons for the equal signs. Slurm also
/// repeats -c and --gpus-per-task here, which have been read by now.
void read_resources_per_task(Request& request, Value list) {
  if (list.empty()) throw Error("a plugin of an earlier release sends no value");
  const bool has_gpus = !request.gres_per_task.empty();
  for (const std::string& entry : split_list(list)) {
    constexpr std::string_view cpus = "cpu=";
    if (entry.starts_with(cpus) || entry.starts_with("cpu:")) {
      request.cpus_per_task = std::max(request.cpus_per_task, positive(entry.substr(cpus.size())));
    } else if (entry.starts_with("gres")) {
      for (const Gres& gres : parse_gres(entry)) {
        if (gres.name != "gpu" || !has_gpus) request.gres_per_task.push_back(gres);
      }
    } else if (!entry.starts_with("license")) {
      throw Error("unknown resource");
    }
  }
}

using OptionReader = void (*)(Request&, Value);

const std::map<std::string_view, OptionReader>& readers() {
  static const std::map<std::string_view, OptionReader> table{
      {"constraint", [](Request& to, Value value) { read_constraint(to, value); }},
      {"cpus-per-gpu", [](Request& to, Value value) { to.cpus_per_gpu = positive(value); }},
      {"cpus-per-task", [](Request& to, Value value) { to.cpus_per_task = positive(value); }},
      {"distribution", read_distribution},
      {"exclude", [](Request& to, Value value) { to.excluded_nodes = expand_hostlist(value); }},
      {"exclusive",
       [](Request& to, Value value) { to.exclusive = value == "exclusive" || value == "allocation"; }},
      {"gpus", spread_gpus},
      {"gpus-per-node", [](Request& to, Value value) { add_gpus(to.gres_per_node, value); }},
      {"gpus-per-task", [](Request& to, Value value) { add_gpus(to.gres_per_task, value); }},
      {"gres",
       [](Request& to, Value value) {
         for (const Gres& gres : parse_gres(value)) to.gres_per_node.push_back(gres);
       }},
      {"hint", read_hint},
      {"mem", [](Request& to, Value value) { to.memory_per_node_mb = megabytes(value); }},
      {"mem-per-cpu", [](Request& to, Value value) { to.memory_per_cpu_mb = megabytes(value); }},
      {"mem-per-gpu", [](Request& to, Value value) { to.memory_per_gpu_mb = megabytes(value); }},
      {"mincpus", [](Request& to, Value value) { to.min_cpus_per_node = positive(value); }},
      {"nodes", read_nodes},
      {"ntasks", [](Request& to, Value value) { to.tasks = positive(value); }},
      {"ntasks-per-core", [](Request& to, Value value) { to.tasks_per_core = positive(value); }},
      {"ntasks-per-node", [](Request& to, Value value) { to.tasks_per_node = positive(value); }},
      {"ntasks-per-socket", [](Request& to, Value value) { to.tasks_per_socket = positive(value); }},
      {"overcommit", [](Request& to, Value /*value*/) { to.overcommit = true; }},
      {"partition", [](Request& to, Value value) { to.partitions = split_list(value); }},
      {"tasks-per-node", [](Request& to, Value value) { to.tasks_per_node = positive(value); }},
      {"threads-per-core", [](Request& to, Value value) { to.threads_per_core = positive(value); }},
      {"tmp", [](Request& to, Value value) { to.temporary_disk_mb = megabytes(value); }},
      {"tres-per-task", read_resources_per_task},
  };
  return table;
}

/// Options that change neither which nodes a job can get, nor how its tasks are laid out on them.
bool is_irrelevant(std::string_view option) {
  // clang-format off
  static const std::set<std::string_view> options{
      "accel-bind", "account", "acctg-freq", "argv", "autocomplete", "bcast", "bcast-exclude", "bell",
      "chdir", "comment", "compress", "container", "container-id", "container-type", "context", "cpu-bind",
      "cpu-freq", "cpu_bind", "deadline", "debugger-test", "delay-boot", "disable-status", "environment",
      "epilog", "error", "export", "export-file", "extra", "get-user-env", "gid", "gpu-bind", "gpu-freq",
      "gres-flags", "ignore-pbs", "ignore-signals", "immediate", "input", "job-name", "kill-command",
      "kill-on-bad-exit", "kill-on-invalid-dep", "label", "licenses", "mail-type", "mail-user", "mcs-label",
      "mem-bind", "mem-update", "mpi", "msg-timeout", "network", "nice", "no-bell", "no-kill", "no-requeue",
      "no-shell", "oom-kill-step", "open-mode", "output", "overlap", "oversubscribe", "parsable", "power",
      "preserve-env", "priority", "profile", "prolog", "propagate", "qos", "quiet", "quit-on-interrupt",
      "requeue", "resv-ports", "send-libs", "signal", "slurmd-debug", "stepmgr", "task-epilog",
      "task-prolog", "threads", "time", "time-min", "treewidth", "tres-bind", "uid", "unbuffered",
      "use-min-nodes", "verbose", "wait", "wait-all-nodes", "wait-for-children", "wckey", "whole", "wrap",
      "x11"};
  // clang-format on
  return options.contains(option);
}

/// These matter to a step inside an allocation, but not to the choice of the allocation.
bool shapes_step_only(std::string_view option) {
  return option == "exact" || option == "multi-prog" || option == "pty";
}

/// A step inherits some of these from its job, and scripts repeat others. They shaped the allocation, and
/// have no effect on the layout of a step that spans it.
bool shapes_job_only(std::string_view option) {
  // clang-format off
  static const std::set<std::string_view> options{
      "bb", "bbf", "begin", "cluster-constraint", "clusters", "consolidate-segments", "constraint",
      "contiguous", "core-spec", "dependency", "gpus-per-socket", "hold", "jobid", "prefer", "reboot",
      "reservation", "resources", "segment", "spread-job", "spread-segments", "switches", "thread-spec"};
  // clang-format on
  return options.contains(option);
}

std::optional<Reason> first_obstacle(const SlurmOptions& options) {
  struct Obstacle {
    const char* option;
    ReasonCode code;
  };
  static constexpr Obstacle obstacles[] = {{"het-job", ReasonCode::heterogeneous},
                                           {"array", ReasonCode::array},
                                           {"test-only", ReasonCode::test_only},
                                           {"nodelist", ReasonCode::own_node_list},
                                           {"nodefile", ReasonCode::own_node_list},
                                           {"switches", ReasonCode::switches},
                                           {"hold", ReasonCode::held},
                                           {"begin", ReasonCode::deferred},
                                           {"dependency", ReasonCode::deferred},
                                           {"reservation", ReasonCode::reservation},
                                           {"clusters", ReasonCode::other_cluster},
                                           {"jobid", ReasonCode::inside_allocation}};
  for (const auto& [option, code] : obstacles) {
    if (options.contains(option)) return code;
  }
  return std::nullopt;
}

Reason not_understood(std::string_view option) {
  return {ReasonCode::not_understood, fmt::format("the effect of --{} is not understood here", option)};
}

void read_option(Request& request, const std::string& option, Value value) {
  try {
    if (const auto reader = readers().find(option); reader != readers().end()) {
      reader->second(request, value);
    } else if (affects_node_choice(option)) {
      throw Error("unknown");
    }
  } catch (const Error&) {
    if (!request.left_to_slurm) request.left_to_slurm = not_understood(option);
  }
}

/// The numbers of CPUs in "8(x3),4", with 0 for one that cannot be read. Never empty.
std::set<std::uint64_t> cpu_counts(std::string_view cpus_per_node) {
  std::set<std::uint64_t> counts;
  for (const std::string& run : split_list(cpus_per_node))
    counts.insert(parse_count(run.substr(0, run.find('('))).value_or(0));
  if (counts.empty()) counts.insert(0);
  return counts;
}

/// Given no count of tasks, srun derives one from the allocation if it knows what each task needs. That is
/// certain only where no node has room for two.
bool has_derived_task_count(const SlurmOptions& options, const Request& step, std::uint64_t most_cpus) {
  if (step.tasks || step.tasks_per_node) return false;
  const bool sets_cpus = options.contains("cpus-per-task") || options.contains("tres-per-task");
  return !step.gres_per_task.empty() || (sets_cpus && most_cpus / step.cpus_per_task != 1);
}

std::optional<Reason> step_obstacle(const SlurmOptions& options) {
  if (options.contains("het-job")) return first_obstacle(options);
  for (const char* option : {"distribution", "nodelist", "nodefile", "exclude", "relative", "multi-prog"}) {
    if (options.contains(option))
      return Reason{ReasonCode::own_layout, fmt::format("the step arranges its own tasks with --{}", option)};
  }
  for (const char* option : {"exact", "exclusive", "pty"}) {
    if (options.contains(option)) return not_understood(option);
  }
  return std::nullopt;
}

}  // namespace

bool needs_value(std::string_view option) { return readers().contains(option); }

bool affects_node_choice(std::string_view option) {
  return !is_irrelevant(option) && !shapes_step_only(option);
}

Request read_request(const SlurmOptions& options) {
  Request request;
  // The node count comes first, since --gpus is spread over it.
  if (const auto nodes = options.find("nodes"); nodes != options.end())
    read_option(request, nodes->first, nodes->second);
  for (const auto& [option, value] : options) {
    if (option != "nodes") read_option(request, option, value);
  }
  if (const auto obstacle = first_obstacle(options)) request.left_to_slurm = obstacle;
  return request;
}

std::variant<std::uint32_t, Reason> read_tasks_per_node(const SlurmOptions& options,
                                                        const Allocation& allocation) {
  if (const auto obstacle = step_obstacle(options)) return *obstacle;
  SlurmOptions own = options;
  std::erase_if(own, [](const auto& entry) { return shapes_job_only(entry.first); });
  const Request step = read_request(own);
  if (step.left_to_slurm) return *step.left_to_slurm;
  if (!step.nodes || *step.nodes != allocation.nodes) return ReasonCode::part_of_allocation;

  const Reason uncertain{ReasonCode::layout_uncertain};
  const std::set<std::uint64_t> cpus = cpu_counts(allocation.cpus_per_node);
  if (has_derived_task_count(options, step, *cpus.rbegin())) return uncertain;
  const std::uint64_t tasks =
      step.tasks ? *step.tasks : std::uint64_t{*step.nodes} * step.tasks_per_node.value_or(1);
  if (tasks % *step.nodes != 0) return ReasonCode::uneven_layout;
  const std::uint32_t each = tasks / *step.nodes;
  if (step.tasks_per_node.value_or(each) != each) return uncertain;
  if (each == 1) return each;

  // Slurm assigns tasks round-robin while nodes have free CPUs, or with CR_Pack_Nodes fills one node after
  // another.
  const std::uint64_t room = *cpus.begin() / step.cpus_per_task;
  const bool alike = cpus.size() == 1;
  const bool fills_nodes = alike && room == each;
  // With these a task may take a whole core, and the threads of a core are not known here.
  const bool counts_cores = step.threads_per_core || step.tasks_per_core;
  const bool distributed_evenly = room >= each && (alike || !counts_cores) && !allocation.packs_nodes;
  const bool capped = room >= each && step.tasks_per_node && step.cpus_per_task == 1;
  if (fills_nodes || distributed_evenly || capped) return each;
  return uncertain;
}

bool has_block_distribution(const SlurmOptions& options, std::uint32_t tasks_per_node) {
  const Request step = read_request(options);
  return tasks_per_node > 1 || step.memory_per_node_mb == 0 || step.memory_per_cpu_mb == 0;
}

// A reordered step has the distribution `arbitrary`. For that, PMI2 tells MPI that every rank has a node of
// its own (mpi/pmi2/setup.c in 22.05), so shared memory goes unused and sums change. Cray's PMI aborts.
std::optional<Reason> mpi_plugin_obstacle(std::string_view plugin, std::uint32_t tasks_per_node) {
  if (plugin.starts_with("pmix") || plugin == "none") return std::nullopt;
  if (plugin != "pmi2" && !plugin.empty())
    return Reason{ReasonCode::mpi_plugin,
                  fmt::format("reordering has not been tested with --mpi={:.40}", plugin)};
  if (tasks_per_node == 1) return std::nullopt;
  return ReasonCode::mpi_plugin;
}

}  // namespace sadvise
