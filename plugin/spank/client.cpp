#include "plugin/spank/client.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "plugin/spank/inherited.hpp"
#include "plugin/spank/node_numbers.hpp"
#include "plugin/spank/session.hpp"
#include "plugin/spank/slurm_options.hpp"

namespace sadvise::plugin {
namespace {

/// slurmctld mishandles a job-control variable of 256 KiB, wherever it builds a job's environment.
constexpr std::size_t max_job_variable_bytes = 8192;

struct RunningStep {
  std::uint32_t job = 0;
  std::uint32_t number = 0;
  pid_t srun = 0;
  Clock::time_point launched_at;
};

struct Client {
  /// Absent if this process is to be left alone.
  std::optional<Options> options;
  int components = 0;
  bool has_asked = false;
  /// The helper's `memo` lines from the question about rank order, which it gets back at the launch.
  std::vector<std::string> saved_state;
  bool reordered = false;
  /// The nodes in rank order, if whole nodes have traded places.
  std::string renumbered_nodes;
  std::optional<RunningStep> step;
};

Client& client() {
  static auto* const only = new Client;
  return *only;
}

std::vector<std::string> command_line() {
  std::vector<std::string> words(1);
  const int file = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
  std::array<char, 4096> block{};
  for (ssize_t count = 0; (count = read(file, block.data(), block.size())) > 0;) {
    for (const char letter : std::string_view(block.data(), count)) {
      if (letter == '\0') {
        words.emplace_back();
      } else {
        words.back().push_back(letter);
      }
    }
  }
  close(file);
  words.pop_back();
  return words;
}

/// mpirun starts its daemons with srun, and then gives the ranks its own environment. Hints on that step
/// would reach some ranks and not others.
bool is_launcher_daemon(std::string_view word) {
  const std::string_view name = word.substr(word.rfind('/') + 1);
  return name == "orted" || name == "prted" || name.ends_with("pmi_proxy") || name == "hydra_bstrap_proxy";
}

bool is_one_node(const Options& options) {
  if (const auto nodes = options.find("nodes"); nodes != options.end()) return nodes->second == "1";
  if (const auto tasks = options.find("ntasks"); tasks != options.end()) return tasks->second == "1";
  return !options.contains("nodefile") && !options.contains("gpus") &&
         (!options.contains("nodelist") || options.at("nodelist").find_first_of(",[/") == std::string::npos);
}

HelperInput input_with(const Options& options) {
  HelperInput input;
  for (const auto& [name, value] : options) input.add("option", std::string(name).append("=").append(value));
  input.add_all("variable", environ);
  return input;
}

HelperInput input_for(const RunningStep& step) {
  HelperInput input;
  input.add("job", step.job);
  input.add("step", step.number);
  return input;
}

/// Sets a job-control variable, or with no value removes it. Slurm hands these to the job as
/// SLURM_SPANK_NAME, whatever --export says; the steps of this very srun read the environment instead.
void set_for_job(spank_t spank, const std::string& name, const std::string& value) {
  const std::string variable = "SLURM_SPANK_" + name;
  if (value.empty()) {
    spank_job_control_unsetenv(spank, name.c_str());
    unsetenv(variable.c_str());
  } else {
    spank_job_control_setenv(spank, name.c_str(), value.c_str(), 1);
    setenv(variable.c_str(), value.c_str(), 1);
  }
}

/// $SADVISE, and then each --advise, with semicolons between.
std::string words_for_job() {
  const char* const variable = std::getenv("SADVISE");
  std::string sources = variable == nullptr ? "" : variable;
  for (const std::string& words : session().words()) sources.append(";").append(words);
  return sources.size() <= max_job_variable_bytes ? sources : "off";
}

/// The selector may meet the job before the daemon has read it from Slurm.
void describe_for_selector(spank_t spank, const Options& options) {
  std::string names;
  for (const char* const name : {"exclude", "switches", "time-min"}) {
    if (options.contains(name)) names.append(name).push_back(',');
  }
  set_for_job(spank, "SADVISE_OPTIONS", names);
  const auto list = options.find("nodelist");
  const bool is_hostlist = list != options.end() && list->second.size() <= max_job_variable_bytes &&
                           list->second.find('/') == std::string::npos;
  set_for_job(spank, "SADVISE_NODELIST", is_hostlist ? list->second : "");
  set_for_job(spank, "SADVISE_SCRIPT_OFF", "");
}

void announce_job(spank_t spank, const std::vector<std::string>& words, Client& self) {
  // A job that is submitted from inside another must not inherit that one's token.
  set_for_job(spank, "SADVISE_TOKEN", "");
  set_for_job(spank, "SADVISE_WORDS", words_for_job());
  describe_for_selector(spank, *self.options);
  // A one-node job needs no advice. But a later component of a heterogeneous job always asks, which closes a
  // lease that was made for the first.
  if (is_one_node(*self.options) && !self.has_asked) return;

  self.has_asked = true;
  HelperInput input = input_with(*self.options);
  input.add("session", getsid(0));
  // One of these may be a script that turns advice off. sbatch can also read it from its standard input.
  for (const std::string& word : words) input.add("argument", word);
  if (spank_context() == S_CTX_ALLOCATOR)
    input.add("argument", "/proc/" + std::to_string(getpid()) + "/fd/0");
  const auto answer = session().ask("submit", std::move(input));
  if (!answer) return;
  set_for_job(spank, "SADVISE_TOKEN", answer->all("token").at(0));
  // The selector sees the job's variables, and not its script.
  if (!answer->all("script").empty()) set_for_job(spank, "SADVISE_SCRIPT_OFF", "1");
}

/// Tells the daemon that the job has really started an mpirun.
void announce_mpirun() {
  const char* const job = std::getenv("SLURM_JOB_ID");
  const char* const nodes = std::getenv("SLURM_JOB_NUM_NODES");
  if (job == nullptr || nodes == nullptr || std::string_view(nodes) == "1") return;
  HelperInput input = input_with({});
  input.add("job", job);
  session().report("mpirun", std::move(input));
}

/// Called once the options are read, which is the last hook before Slurm lays the step out.
void ask_for_order(const std::vector<std::string>& words, Client& self) {
  // srun has just read its options with getopt, which stopped at the program.
  const auto program = static_cast<std::size_t>(optind);
  const auto nodes = self.options->find("nodes");
  if (nodes == self.options->end() || nodes->second == "1" || program >= words.size()) return;

  HelperInput input = input_with(*self.options);
  input.add("job", self.options->at("jobid"));
  input.add("mpi_plugin", mpi_plugin());
  for (std::size_t index = program; index < words.size(); ++index) input.add("argument", words[index]);
  const auto answer = session().ask("order", std::move(input));
  if (!answer) return;
  self.saved_state = answer->all("memo");
  const std::vector<std::string> order = answer->all("order");
  self.reordered = !order.empty() && set_rank_order(order.front(), answer->all("tasks").at(0));
  if (const auto renumbered = answer->all("nodes"); self.reordered && !renumbered.empty())
    self.renumbered_nodes = renumbered.front();
}

}  // namespace

void on_client_start(spank_t spank) {
  // Slurm would hand a job's last --advise to all that runs in it, as if it had been typed there: it would
  // then beat a step's own $SADVISE, and pass to nested jobs. SADVISE_WORDS carries the job's words instead.
  set_for_job(spank, "_SLURM_SPANK_OPTION_sadvise_advise", "");
}

void on_options_read(spank_t spank) {
  const bool is_srun = spank_context() == S_CTX_LOCAL;
  const std::vector<std::string> words = command_line();
  if (is_srun && std::ranges::any_of(words, is_launcher_daemon)) return announce_mpirun();
  drop_inherited_hints();

  Client& self = client();
  self.options = options_set();
  if (!self.options) return;
  if (++self.components > 1 || std::ranges::count(words, ":") > 0) self.options->try_emplace("het-job");
  if (!is_srun || !self.options->contains("jobid")) {
    announce_job(spank, words, self);
  } else if (const char* const own = std::getenv("SLURM_JOB_ID");
             own == nullptr || self.options->at("jobid") != own) {
    self.options
        .reset();  // --jobid from outside the job, whose words and nodes this environment does not have
  } else if (!self.options->contains("het-job")) {
    ask_for_order(words, self);
  }
  if (!is_srun) session().print_messages();
}

void on_step_launch(spank_t spank) {
  Client& self = client();
  RunningStep step{.srun = getpid()};
  std::uint32_t nodes = 0;
  std::uint32_t tasks = 0;
  int argc = 0;
  char** argv = nullptr;
  const bool is_known = spank_get_item(spank, S_JOB_ID, &step.job) == ESPANK_SUCCESS &&
                        spank_get_item(spank, S_JOB_STEPID, &step.number) == ESPANK_SUCCESS &&
                        spank_get_item(spank, S_JOB_NNODES, &nodes) == ESPANK_SUCCESS &&
                        spank_get_item(spank, S_JOB_TOTAL_TASK_COUNT, &tasks) == ESPANK_SUCCESS &&
                        spank_get_item(spank, S_JOB_ARGV, &argc, &argv) == ESPANK_SUCCESS;
  if (self.reordered) {
    // srun has set this to "arbitrary" for the reordered step, which would break an srun inside a task. These
    // are the values that it sets without reordering.
    setenv("SLURM_DISTRIBUTION", tasks > nodes ? "block" : "cyclic", 1);
  }
  if (is_known && !self.renumbered_nodes.empty())
    offer_node_numbers({step.job, step.number, nodes, self.renumbered_nodes});
  if (self.options && is_known && nodes > 1 && argc > 0) {
    HelperInput input = input_with(*self.options);
    input.add("job", step.job);
    input.add("step", step.number);
    input.add("nodes", nodes);
    input.add("tasks", tasks);
    input.add("reordered", self.reordered ? 1 : 0);
    for (const std::string& entry : self.saved_state) input.add("memo", entry);
    for (int index = 0; index < argc; ++index) input.add("argument", argv[index]);
    if (const auto answer = session().ask("launch", std::move(input))) {
      for (const Setting& setting : answer->settings())
        setenv(setting.name.c_str(), setting.value.c_str(), setting.overwrites);
      step.launched_at = Clock::now();
      self.step = step;
      if (!answer->settings().empty()) session().report("confirm", input_for(step));
    }
  }
  session().print_messages();
}

void on_client_exit() {
  const std::optional<RunningStep> step = std::exchange(client().step, std::nullopt);
  if (!step || step->srun != getpid()) return;
  HelperInput input = input_for(*step);
  input.add("elapsed_ns", std::chrono::nanoseconds(Clock::now() - step->launched_at).count());
  session().report("finish", std::move(input));
}

}  // namespace sadvise::plugin
