#include "tests/support/histories.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <random>

namespace sadvise::testing {
namespace {

constexpr std::size_t leaf_size = 16;
constexpr UnixTime first_day = 1'767'225'600;

enum class Kind { steady, several_inputs, any_input, gets_faster, filler };

struct Program {
  Kind kind = Kind::steady;
  WorkloadKey key;
  double seconds = 0;
  double noise = 0;
  double fault_sensitivity = 1;
  double cost_of_spanning = 0;
  /// The job number from which it is faster.
  double faster_from = 0;
};

struct Machine {
  std::string name;
  double time_factor = 1;
  double fault = 0;
  double faulty_from_job = 0;
  double free_at = 0;
};

class Generator {
 public:
  explicit Generator(const HistoryRecipe& recipe) : recipe_(recipe), random_(recipe.seed) {
    build_cluster();
    std::vector<double> popularity;
    double node_seconds = 0;
    for (std::size_t index = 0; index < recipe.workloads; ++index) {
      programs_.push_back(make_program(index));
      popularity.push_back(1 / (index + recipe.workloads / 15.0));
      node_seconds += popularity.back() * programs_.back().seconds * programs_.back().key.nodes;
    }
    pick_program_ = {popularity.begin(), popularity.end()};
    node_seconds /= std::accumulate(popularity.begin(), popularity.end(), 0.0);
    seconds_between_jobs_ = 1.1 * node_seconds / (recipe.load * recipe.nodes);
  }

  GeneratedHistory run(const std::function<void(RunRecord)>& take) {
    double submitted = 0;
    double started = 0;
    for (std::size_t job = 0; job < recipe_.jobs; ++job) {
      submitted += std::exponential_distribution(1 / seconds_between_jobs_)(random_);
      file_system_ = 0.995 * file_system_ + std::normal_distribution(0.0, 0.001)(random_);
      // Users submit the same thing several times in a row.
      if (job == 0 || chance(0.7)) current_ = pick_program_(random_);
      const Program& program = programs_[current_];
      started = std::max(started, submitted);
      const std::vector<std::size_t> nodes = allocate(program.key.nodes, started);

      RunRecord record{.id = static_cast<std::int64_t>(job + 1),
                       .workload = program.key,
                       .started_at = first_day + static_cast<UnixTime>(started),
                       .wait_seconds = std::floor(started) - std::floor(submitted)};
      finish(program, seconds_of(program, nodes, job), record);
      for (const std::size_t node : nodes) {
        Machine& machine = machines_[node];
        machine.free_at = started + record.elapsed_seconds;
        record.nodes.push_back(machine.name);
        if (job < machine.faulty_from_job) truth_.slow_nodes[machine.name].since = record.started_at;
      }
      take(std::move(record));
    }
    return truth_;
  }

 private:
  double between(double low, double high) { return std::uniform_real_distribution(low, high)(random_); }
  bool chance(double share) { return between(0, 1) < share; }
  bool is_old(std::size_t node) const { return node >= recipe_.nodes / 4 * 3; }

  void build_cluster() {
    Topology& topology = truth_.topology;
    const auto leaves = static_cast<std::uint32_t>(recipe_.nodes / leaf_size);
    for (std::uint32_t node = 0; node < recipe_.nodes; ++node) {
      topology.nodes.push_back(fmt::format("{}{:04}", is_old(node) ? "old" : "node", node));
      topology.cables.push_back({{true, node}, static_cast<SwitchId>(node / leaf_size)});
      machines_.push_back({topology.nodes.back(), between(0.99, 1.01) * (is_old(node) ? 1.3 : 1)});
    }
    for (std::uint32_t leaf = 0; leaf < leaves; ++leaf) {
      topology.switches.push_back(fmt::format("leaf{}", leaf));
      topology.cables.push_back({{false, leaf}, leaves});
    }
    topology.switches.emplace_back("spine");
    while (truth_.slow_nodes.size() < recipe_.slow_nodes) {
      Machine& machine = machines_[random_() % recipe_.nodes];
      if (machine.fault > 0) continue;
      machine.fault = between(0.15, 0.4);
      if (truth_.slow_nodes.size() % 3 == 2) machine.faulty_from_job = between(0.2, 0.7) * recipe_.jobs;
      truth_.slow_nodes[machine.name] = {1 + machine.fault};
    }
  }

  Program make_program(std::size_t index) {
    constexpr std::array kinds{Kind::several_inputs, Kind::gets_faster, Kind::filler, Kind::any_input,
                               Kind::gets_faster};
    constexpr std::array names{"steady", "run.sh", "run.sh", "faster", "filler"};
    const Kind kind = recipe_.nuisances && index % 3 == 1 ? kinds[index / 3 % kinds.size()] : Kind::steady;
    const double doublings = std::log2(recipe_.max_job_nodes) + 1;
    const std::uint32_t nodes = 1U << static_cast<unsigned>(doublings * std::pow(between(0, 1), 1.4));
    return {.kind = kind,
            .key = {.user = fmt::format("user{}", index % 40),
                    .name = fmt::format("{}-{}", names[static_cast<std::size_t>(kind)], index),
                    .nodes = nodes},
            .seconds = 300 * std::pow(40, between(0, 1)),
            .noise = between(0.02, 0.12),
            .fault_sensitivity = between(0.7, 1.3),
            .cost_of_spanning = chance(0.4) ? between(0, 0.12) : 0,
            .faster_from = between(0.1, 0.95) * recipe_.jobs};
  }

  /// First come, first served, on the lowest free nodes of one type from some leaf on: neighbours share most
  /// jobs.
  std::vector<std::size_t> allocate(std::size_t count, double& now) {
    const std::size_t old_from = recipe_.nodes / 4 * 3;
    const bool old_first = chance(0.25);
    while (true) {
      double next_end = HUGE_VAL;
      for (const bool old : {old_first, !old_first}) {
        const std::size_t size = old ? recipe_.nodes - old_from : old_from;
        const std::size_t offset = random_() % size / leaf_size * leaf_size;
        std::vector<std::size_t> nodes;
        for (std::size_t step = 0; step < size; ++step) {
          const std::size_t node = (old ? old_from : 0) + (offset + step) % size;
          if (machines_[node].free_at > now) {
            next_end = std::min(next_end, machines_[node].free_at);
            continue;
          }
          nodes.push_back(node);
          if (nodes.size() == count) return nodes;
        }
      }
      now = next_end;
    }
  }

  double seconds_of(const Program& program, const std::vector<std::size_t>& nodes, std::size_t job) {
    double slowest = 0;
    std::set<std::size_t> leaves;
    for (const std::size_t node : nodes) {
      const Machine& machine = machines_[node];
      const double fault = job >= machine.faulty_from_job ? machine.fault * program.fault_sensitivity : 0;
      slowest = std::max(slowest, machine.time_factor * (1 + fault));
      leaves.insert(node / leaf_size);
    }
    double factor = slowest + program.cost_of_spanning * (1 - 1.0 / leaves.size()) + file_system_;
    if (recipe_.slow_leaf && leaves.size() > 1 && leaves.contains(*recipe_.slow_leaf)) factor *= 1.25;
    // A gamma variate of shape 4, moved to mean 0 and deviation 1.
    factor *= 1 + program.noise * (std::gamma_distribution(4.0)(random_) - 4) / 2;
    if (chance(0.01)) factor *= between(1.2, 2.5);

    if (program.kind == Kind::several_inputs) factor *= std::array{0.3, 1.0, 1.0, 1.7}[random_() % 4];
    if (program.kind == Kind::any_input) factor *= 0.1 * std::pow(36, between(0, 1));
    if (program.kind == Kind::gets_faster) factor *= job >= program.faster_from ? 0.8 : 1.15;
    return program.seconds * factor;
  }

  void finish(const Program& program, double seconds, RunRecord& record) {
    if (recipe_.gain) {
      record.arm = chance(0.1) ? Arm::control : Arm::treated;
      if (record.arm == Arm::treated) seconds *= 1 - *recipe_.gain;
    }
    const bool filler = program.kind == Kind::filler;
    const double limit = 60 * std::ceil(program.seconds * (filler ? 1 : 5) / 60);
    if (filler) seconds = limit * between(0.96, 1.02);
    if (seconds >= limit) record.ending = Ending::timed_out;
    if (recipe_.nuisances && chance(0.08)) {
      record.ending = Ending::failed;
      seconds *= between(0, 1);
    }
    if (recipe_.nuisances && !recipe_.gain && chance(0.1))
      record.workload.name = fmt::format("once-{}", record.id);
    record.time_limit_seconds = limit;
    record.elapsed_seconds = std::round(std::min(seconds, limit));
  }

  HistoryRecipe recipe_;
  std::mt19937_64 random_;
  GeneratedHistory truth_;
  std::vector<Machine> machines_;
  std::vector<Program> programs_;
  std::discrete_distribution<std::size_t> pick_program_;
  std::size_t current_ = 0;
  double seconds_between_jobs_ = 0;
  double file_system_ = 0;
};

}  // namespace

GeneratedHistory generate_history(const HistoryRecipe& recipe, const std::function<void(RunRecord)>& take) {
  return Generator(recipe).run(take);
}

GeneratedHistory generate_history(const HistoryRecipe& recipe, RunLog& log) {
  return generate_history(recipe, [&](RunRecord record) { log.add(std::move(record)); });
}

std::set<std::string> slow_by_plain_mean(const RunLog& log, double threshold) {
  std::map<std::pair<std::uint32_t, std::string>, std::vector<const LoggedRun*>> by_workload_and_type;
  for (const LoggedRun& run : log.runs()) {
    const std::string& name = log.node_names()[log.nodes_of(run).front()];
    const std::string type = name.substr(0, name.find_first_of("0123456789"));
    if (run.ending == Ending::completed) by_workload_and_type[{run.workload, type}].push_back(&run);
  }
  std::vector<double> excess(log.node_names().size());
  for (auto& [group, runs] : by_workload_and_type) {
    if (runs.size() < 5) continue;
    std::ranges::sort(runs, {}, &LoggedRun::elapsed_seconds);
    for (const LoggedRun* run : runs) {
      const double ratio = std::exp(run->log_seconds() - runs[runs.size() / 2]->log_seconds());
      for (const std::uint32_t node : log.nodes_of(*run)) excess[node] += std::log(ratio / threshold);
    }
  }
  std::set<std::string> slow;
  for (std::uint32_t node = 0; node < excess.size(); ++node) {
    if (excess[node] > 0) slow.insert(log.node_names()[node]);
  }
  return slow;
}

}  // namespace sadvise::testing
