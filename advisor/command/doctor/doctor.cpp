#include <fmt/core.h>

#include <algorithm>
#include <ctime>

#include "advisor/command/command.hpp"
#include "advisor/command/doctor/checks.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "advisor/formats/text/table.hpp"
#include "advisor/protocol/network.hpp"
#include "advisor/system/accounts.hpp"

namespace sadvise::command {
namespace {

Check check_configuration(const Config& config) {
  find_account(config.user);
  for (const std::string& group : {config.reader_group, config.admin_group}) {
    if (!group.empty() && !group_exists(group))
      return {"configuration", Result::warning, fmt::format("there is no group '{}' here", group)};
  }
  if (config.origin.empty())
    return {"configuration", Result::warning, "there is no file, so the defaults apply"};
  return {"configuration", Result::ok, config.origin + " is valid"};
}

class Doctor final : public Command {
  std::vector<Option> options() override {
    return {{"-N,--nodelist", "LIST",
             "Look at the hints directory from these nodes (the partition's idle ones)", into(nodelist_)},
            {"-r,--partition", "NAME", "The partition (those in apply, or else the default one)",
             into(partition_)},
            {"--no-job", "", "Start no job", into(no_job_)},
            {"srun-options", "OPTION", "After --: further options for that job's srun, such as a container's",
             [this](const std::string& option) { srun_options_.push_back(option); }, false, true}};
  }

  void run(Session& session) override {
    if (session.database_path.empty()) {
      examine_installation(session);
    } else {
      attempt("database", [&] { ask(session); });
    }
    const Result worst = std::ranges::max(checks_, {}, &Check::result).result;
    session.show(protocol::DoctorReport{worst == Result::skipped ? Result::ok : worst, checks_},
                 [&](const auto&) {
                   std::vector<Row> rows;
                   for (const auto& [subject, result, text] : checks_)
                     rows.push_back({subject, std::string(name_of(result)), text});
                   print_table(session, {"Check", "Result", "Finding"}, rows);
                 });
    if (worst == Result::failed)
      throw Error(fmt::format("{} of the checks failed", std::ranges::count(checks_, worst, &Check::result)));
  }

  void examine_installation(Session& session) {
    if (!attempt("configuration", [&] { session.config(); })) return;
    const Config& config = session.config();
    attempt("configuration", [&] { checks_.push_back(check_configuration(config)); });
    attempt("munge", [&] { checks_.push_back(check_munge()); });
    attempt("plugin", [&] { checks_.push_back(check_plugin(config)); });
    attempt("daemon", [&] { ask(session); });
    attempt("hints", [&] { std::ranges::move(check_hints(config), std::back_inserter(checks_)); });
    attempt("mpi", [&] { std::ranges::move(check_mpi_libraries(config), std::back_inserter(checks_)); });
  }

  void ask(Session& session) {
    const protocol::DoctorFindings found =
        session.ask(protocol::RunDoctor{SADVISE_VERSION, std::time(nullptr), partition_});
    checks_.insert(checks_.end(), found.checks.begin(), found.checks.end());
    if (contains(nodelist_, ".")) use_slurm_names(session);
    partition_nodes_ =
        nodelist_.empty() ? found.lookouts : std::vector<protocol::PartitionNodes>{{partition_, nodelist_}};
  }

  /// srun knows a node only by Slurm's own name for it.
  void use_slurm_names(Session& session) {
    std::vector<std::string> names;
    for (const protocol::NodeRow& node : session.ask(protocol::ListNodes{nodelist_}).nodes)
      names.push_back(node.name);
    nodelist_ = compress_hostlist(names);
  }

  std::vector<Check> check_hints(const Config& config) const {
    if (!config.hints_directory) return {{"hints", Result::skipped, "there is no hints_directory"}};
    if (no_job_) return {{"hints", Result::skipped, "it takes a job"}};
    if (partition_nodes_.empty()) return {{"hints", Result::skipped, "it takes the daemon, and a partition"}};
    std::vector<Check> checks;
    checks.reserve(partition_nodes_.size());
    for (const protocol::PartitionNodes& nodes : partition_nodes_)
      checks.push_back(check_hints_from(nodes, *config.hints_directory));
    return checks;
  }

  Check check_hints_from(const protocol::PartitionNodes& nodes, const std::filesystem::path& folder) const {
    if (nodes.idle_nodes.empty())
      return {"hints", Result::skipped,
              fmt::format("no node of {} is idle; name some with --nodelist", nodes.partition)};
    std::vector<std::string> options = srun_options_;
    if (!nodes.partition.empty()) options.push_back("--partition=" + nodes.partition);
    Check check = check_hints_directory(folder, nodes.idle_nodes, options);
    if (!nodes.other_nodes.empty())
      check.text += fmt::format("; not idle, and not looked at: {}", nodes.other_nodes);
    return check;
  }

  /// Runs a check. If it throws, that is recorded as its failure, so that the other checks still run.
  bool attempt(const std::string& subject, const std::function<void()>& check) {
    try {
      check();
      return true;
    } catch (const std::runtime_error& error) {
      checks_.push_back({subject, Result::failed, error.what()});
      return false;
    }
  }

  std::string nodelist_;
  std::string partition_;
  bool no_job_ = false;
  std::vector<std::string> srun_options_;
  /// Empty until the daemon has answered.
  std::vector<protocol::PartitionNodes> partition_nodes_;
  std::vector<Check> checks_;
};

}  // namespace

std::shared_ptr<Command> doctor_command() { return std::make_shared<Doctor>(); }

}  // namespace sadvise::command
