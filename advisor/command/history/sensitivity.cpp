#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "advisor/command/command.hpp"
#include "advisor/command/history/experiment_allocation.hpp"
#include "advisor/command/network/progress_bar.hpp"
#include "advisor/formats/text/figures.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "advisor/formats/text/table.hpp"
#include "advisor/formats/text/text.hpp"

namespace sadvise::command {
namespace {

constexpr std::uint64_t max_runs = 1000;

std::string describe_goal(const protocol::SensitivityResult& result) {
  if (!result.sigma) return "unknown: the load did not slow the network; try more nodes";
  if (!result.network_goal) return "none: the program was not seen to feel the network";
  return fmt::format("communication at most {} as slow as on a quiet network, to lose under {}",
                     as_factor(result.network_goal), as_percent(result.tolerated_slowdown));
}

void print(const Session& session, const protocol::SensitivityResult& result) {
  print_field("Program", fmt::format("on {}, {} runs at each load", compress_hostlist(result.program_nodes),
                                     result.quiet_seconds.size()));
  print_field("Load", "from " + compress_hostlist(result.load_nodes));
  print_field("Quiet",
              fmt::format("{} on average, with a variation of {}", as_duration(result.quiet_mean_seconds),
                          as_percent(result.quiet_coefficient_of_variation)));
  std::vector<Row> rows;
  for (const protocol::LoadLevel& level : result.levels) {
    const LoadResponse& response = level.response;
    rows.push_back({as_percent(level.load), as_factor(response.network_slowdown),
                    as_factor_interval(response.coefficient_of_mean),
                    as_percent(response.coefficient_of_variation),
                    as_factor_interval(response.relative_variation)});
  }
  print_table(
      session,
      {">Load{%}", ">Network{x}", "Mean (90%){x, interval}", ">Variation{%}", "OverQuiet (90%){x, interval}"},
      rows);
  print_field("Sigma", as_number_interval(result.sigma));
  print_field("Goal", describe_goal(result));
  print_field("Stored",
              result.is_stored ? "yes; it counts for your later jobs of this program and size" : "no");
}

class Sensitivity final : public Command {
  std::vector<Option> options() override {
    const auto take_word = [this](const std::string& word) { command_.push_back(word); };
    const auto passed = [](std::vector<std::string>& options, const std::string& name) {
      return [&options, name](const std::string& value) { options.push_back(name + value); };
    };
    return {
        {"--nodes", "K", "The program's nodes; the load takes at least as many again (2)",
         into(request_.nodes)},
        {"--tasks-per-node", "T", "The program's tasks on each (1)", into(tasks_per_node_)},
        {"-N,--nodelist", "LIST", "Choose among these nodes (the partition's idle ones)",
         into(request_.nodelist)},
        {"-r,--partition", "NAME", "The partition to run in (the default one)", into(request_.partition)},
        {"--runs", "N", "Runs at each load, and without (10)", into(runs_)},
        {"--loads", "PERCENTS", "The shares of its time in which the emulated job communicates (50,100)",
         [this](const std::string& list) { take_loads(list); }},
        {"--tolerance", "PERCENT", "The slowdown that the network goal allows (5)",
         [this](const std::string& text) { tolerance_ = parse_percent(text, 1000); }},
        {"--tag", "NAME", "Store the result for your jobs with --advise=tag=NAME", into(tag_)},
        {"--time", "TIME", "The whole experiment's time limit, for salloc",
         passed(salloc_options_, "--time=")},
        {"--account", "NAME", "For salloc", passed(salloc_options_, "--account=")},
        {"--mpi", "TYPE", "For srun, such as pmix", passed(srun_options_, "--mpi=")},
        {"command", "WORD", "After --: the program and its arguments, without srun", take_word, false, true}};
  }

  void take_loads(const std::string& list) {
    loads_.clear();
    for (const std::string& percent : split_list(list)) loads_.push_back(parse_percent(percent, 100));
    if (loads_.empty()) throw Error("it takes at least one load");
  }

  void run(Session& session) override {
    if (command_.empty()) throw UsageError("name the program after --");
    if (runs_ < 2 || runs_ > max_runs) throw UsageError(fmt::format("--runs must be from 2 to {}", max_runs));
    if (!request_.partition.empty()) salloc_options_.push_back("--partition=" + request_.partition);
    const protocol::LoadPlan plan = session.ask(request_);
    std::vector<LoadedRuns> loaded = measure(plan);
    const std::vector<double> quiet = loaded.back().seconds;
    loaded.pop_back();

    const SensitivityExperiment experiment = analyse_experiment(quiet, loaded);
    protocol::SensitivityResult result{plan.program_nodes,
                                       plan.load_nodes,
                                       quiet,
                                       experiment.quiet_mean_seconds,
                                       experiment.quiet_coefficient_of_variation,
                                       {},
                                       experiment.sigma,
                                       tolerance_};
    for (std::size_t level = 0; level < loads_.size(); ++level) {
      result.levels.push_back({loads_[level], loaded[level].seconds, experiment.responses[level]});
    }
    if (experiment.sigma) result.network_goal = network_goal(*experiment.sigma, tolerance_);
    result.is_stored = experiment.sigma && store(session, *experiment.sigma);
    session.show(result, [&](const protocol::SensitivityResult& shown) { print(session, shown); });
  }

  /// The experiment was costly, so its result is shown even if it cannot be stored.
  bool store(Session& session, const Interval& sigma) const {
    try {
      session.ask(protocol::StoreSensitivity{std::filesystem::path(command_.front()).filename(), tag_,
                                             request_.nodes, sigma});
      return true;
    } catch (const Error& error) {
      fmt::print(stderr, "sadvise: warning: {}\n", printable(error.what()));
      return false;
    }
  }

  /// Returns the runs at each load, and last those without load. They are run in random order, so that a
  /// drift over time is not mistaken for an effect of the load.
  std::vector<LoadedRuns> measure(const protocol::LoadPlan& plan) const {
    std::vector<double> loads = loads_;
    loads.push_back(0);
    std::vector<std::size_t> order(runs_ * loads.size());
    for (std::size_t index = 0; index < order.size(); ++index) order[index] = index % loads.size();
    std::ranges::shuffle(order, std::random_device());

    ExperimentAllocation allocation(plan, salloc_options_, srun_options_);
    ProgressBar progress(fmt::format("Timing {} runs", order.size()));
    allocation.set_load(0);
    const double quiet_exchange = allocation.time_exchange();
    // The first run fills caches, and is not counted.
    allocation.time_program(command_, tasks_per_node_);

    std::vector<LoadedRuns> runs(loads.size());
    double done = 0;
    for (const std::size_t level : order) {
      allocation.set_load(loads[level]);
      if (loads[level] > 0 && runs[level].seconds.empty())
        runs[level].network_slowdown = allocation.time_exchange() / quiet_exchange;
      runs[level].seconds.push_back(allocation.time_program(command_, tasks_per_node_));
      progress.show(++done, static_cast<double>(order.size()));
    }
    return runs;
  }

  protocol::PlanLoad request_;
  std::uint64_t tasks_per_node_ = 1;
  std::string tag_;
  std::uint64_t runs_ = 10;
  std::vector<double> loads_{0.5, 1};
  double tolerance_ = 0.05;
  std::vector<std::string> salloc_options_;
  std::vector<std::string> srun_options_;
  std::vector<std::string> command_;
};

}  // namespace

std::shared_ptr<Command> sensitivity_command() { return std::make_shared<Sensitivity>(); }

}  // namespace sadvise::command
