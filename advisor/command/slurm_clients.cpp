#include "advisor/command/slurm_clients.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "advisor/system/child.hpp"
#include "models/core/error.hpp"

namespace sadvise::command {
namespace {

// Each release adds variables, so all with these beginnings go, but for the few below.
constexpr std::array slurm_prefixes{"SLURM_",  "_SLURM_", "SLURMD_", "SRUN_",
                                    "SALLOC_", "SBATCH_", "SINFO_",  "SQUEUE_"};

constexpr std::array kept_prefixes{
    "SLURM_CONF=",    "SLURM_CONF_SERVER=", "SLURM_JWT=", "SLURM_SACK_", "SLURM_MPI_TYPE=", "SLURM_PMIX_",
    "SLURM_ACCOUNT=", "SALLOC_ACCOUNT=",    "SLURM_QOS=", "SALLOC_QOS=", "SLURM_WCKEY=",    "SALLOC_WCKEY="};

/// The names of Slurm's variables in the environment that are kept, or else of the others.
std::vector<std::string> slurm_variables(bool kept) {
  std::vector<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    const auto begins_it = [&](const char* prefix) { return setting.starts_with(prefix); };
    const bool is_kept = std::ranges::any_of(kept_prefixes, begins_it) && setting != "SLURM_MPI_TYPE=none" &&
                         !setting.starts_with("SLURM_PMIX_MAPPING_SERV=");
    if (std::ranges::any_of(slurm_prefixes, begins_it) && is_kept == kept)
      names.emplace_back(setting.substr(0, setting.find('=')));
  }
  return names;
}

}  // namespace

std::vector<std::string> without_slurm_inputs() {
  std::vector<std::string> command{"env"};
  for (const std::string& name : slurm_variables(/*kept=*/false)) command.push_back("--unset=" + name);
  return command;
}

std::vector<std::string> kept_slurm_variables() { return slurm_variables(/*kept=*/true); }

std::vector<std::string> ask_slurm(const std::vector<std::string>& command) {
  std::vector<std::string> whole = without_slurm_inputs();
  whole.insert(whole.end(), command.begin(), command.end());
  std::optional<Output> output = run_with_timeout(whole, std::chrono::minutes(1));
  if (!output || !output->succeeded)
    throw Error("cannot ask Slurm: " + command.front() +
                (output ? " failed, as it says above" : " did not answer"));
  return std::move(output->lines);
}

}  // namespace sadvise::command
