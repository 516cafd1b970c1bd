#include "advisor/protocol/verify.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "advisor/command/command.hpp"
#include "advisor/command/network/node_offers.hpp"
#include "advisor/command/network/probe_job.hpp"
#include "advisor/command/network/probe_output.hpp"
#include "advisor/command/slurm_clients.hpp"
#include "advisor/formats/text/hostlist.hpp"

namespace sadvise::command {
namespace {

bool may_run_without_allocation() {
  const auto names_us = [](const std::string& line) {
    return line.starts_with("SlurmUser") && line.ends_with(fmt::format("({})", getuid()));
  };
  return getuid() == 0 || std::ranges::any_of(ask_slurm({"scontrol", "show", "config"}), names_us);
}

/// The wait for the partners may have been long.
void check_still_drained(const std::vector<std::string>& drained) {
  const SlurmOffer offer = ask_for_nodes();
  for (const std::string& name : drained) {
    const auto node = std::ranges::find(offer.nodes, name, &protocol::NodeOffer::name);
    if (node == offer.nodes.end() || node->use != protocol::NodeUse::drained)
      throw Error(fmt::format("cannot test {}: it is no longer drained and empty; verify it again", name));
  }
}

protocol::JudgeVerify run_tests(const protocol::VerifyPlan& plan, ProbeJob job) {
  // About twice what it takes if no timing ever settles. The program ends itself before Slurm would, which on
  // a dead link is how it ends.
  const std::size_t seconds = 60 + 5 * plan.rounds.size();
  job.nodes = plan.nodes;
  job.srun_options.insert(job.srun_options.begin(),
                          {"--partition=" + plan.partition, fmt::format("--time={}", seconds / 60 + 2)});
  job.arguments = {"verify", std::to_string(seconds)};
  if (plan.times_speeds) job.arguments.emplace_back("speeds");
  job.input = write_probe_plan(plan.rounds);

  ProbeOutput output(printable(fmt::format("Testing {} on {}", compress_hostlist(plan.names),
                                           compress_hostlist(plan.nodes))),
                     plan.rounds.size());
  const auto take_line = [&](const std::string& line) { output.take(line); };
  if (plan.drained.empty()) {
    job.run(take_line);
  } else {
    job.run_with_drained(
        plan.drained, [&] { check_still_drained(plan.drained); }, take_line);
  }
  return {plan.names, plan.drained, output.observations(), output.speeds()};
}

void print_verdicts(const Session& session, const protocol::VerifyResult& result) {
  std::vector<Row> rows;
  std::vector<std::string> to_resume;
  for (const protocol::VerifiedPart& part : result.parts) {
    for (const RepairTest& test : part.tests) {
      rows.push_back({part.name, std::string(name_of(test.test)), as_number(test.measured),
                      as_number(test.expected), test.unit, as_factor(test.slowdown), as_factor(test.limit),
                      std::string(name_of(test.outcome))});
    }
    if (part.resume_command) to_resume.push_back(*part.resume_command);
  }
  print_table(session,
              {"Name", "Test", ">Measured", ">Partners", "Unit", ">Slowdown{x}", ">Limit{x}", "Result"},
              rows);
  if (session.wants_only_rows()) return;
  for (const std::string& line : split_list(result.summary, '\n')) print_line(line);
  if (!to_resume.empty()) print_line("To let jobs run there again:");
  for (const std::string& command : to_resume) print_line("  " + command);
}

class Verify final : public Command {
  std::vector<Option> options() override {
    return {
        {"--partners", "LIST", "Choose the sound partners among these nodes (any, the idle ones first)",
         into(request_.partners)},
        {"-r,--partition", "NAME", "The partition to run in (the first that has partners)", into(partition_)},
        {"--program", "FILE", "A sadvise-probe that is built with another MPI library", into(job_.program)},
        {"names", "NAME", "Nodes, links and switches. After --: options for srun, such as --mpi=pmix",
         [this](const std::string& word) {
           (word.starts_with('-') || !job_.srun_options.empty() ? job_.srun_options : request_.names)
               .push_back(word);
         },
         false, true}};
  }

  void run(Session& session) override {
    if (request_.names.empty())
      throw UsageError("name a node, a link or a switch; `sadvise faults` lists them");
    SlurmOffer offer = ask_for_nodes();
    request_.offers = std::move(offer.nodes);
    request_.partitions = partition_.empty() ? offer.partitions : std::vector{partition_};
    const protocol::VerifyPlan plan = session.ask(request_);
    if (!plan.drained.empty() && !may_run_without_allocation()) {
      throw Error(
          fmt::format("cannot test {}: Slurm lets only root and SlurmUser run anything on a drained node",
                      compress_hostlist(plan.drained)));
    }
    const protocol::VerifyResult result = session.ask(run_tests(plan, job_));
    session.show(result, [&](const protocol::VerifyResult& shown) { print_verdicts(session, shown); });
    if (result.passed) return;
    std::fflush(stdout);
    throw Error("not all passed, and any fault of those stays");
  }

  protocol::PlanVerify request_;
  std::string partition_;
  ProbeJob job_;
};

}  // namespace

std::shared_ptr<Command> verify_command() { return std::make_shared<Verify>(); }

}  // namespace sadvise::command
