#include <fmt/core.h>

#include <algorithm>

#include "advisor/command/doctor/checks.hpp"
#include "advisor/formats/config/config.hpp"
#include "advisor/formats/measurements/verdicts_file.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "advisor/mpi/hint_files.hpp"
#include "models/core/records.hpp"

namespace sadvise::command {
namespace {

/// Runs on each node. It reads a file that the daemon writes, since an empty mount point would pass a mere
/// test for the folder.
constexpr const char* visibility_script = R"(exec 2>/dev/null
if read -r _ <"$1"; then echo "sees: $SLURMD_NODENAME"; else echo "misses: $SLURMD_NODENAME"; fi
[ -r "$2" ] || echo "lacks: $SLURMD_NODENAME"
case $(findmnt --noheadings --output OPTIONS --target "$1") in *noexec*) echo "noexec: $SLURMD_NODENAME"; esac)";

}  // namespace

Check check_hints_directory(const std::filesystem::path& folder, const std::string& nodelist,
                            const std::vector<std::string>& srun_options) {
  const std::vector<std::string> nodes = expand_hostlist(nodelist);
  std::vector<std::string> command{"env",
                                   "SADVISE=off",
                                   "srun",
                                   fmt::format("--job-name={}", probe_job_name),
                                   "--mpi=none",
                                   "--immediate=20",
                                   "--time=1",
                                   "--chdir=/",
                                   "--ntasks-per-node=1",
                                   fmt::format("--nodes={}", nodes.size()),
                                   "--nodelist=" + nodelist};
  command.insert(command.end(), srun_options.begin(), srun_options.end());
  command.insert(command.end(),
                 {"/bin/sh", "-c", visibility_script, "sh", folder / verdicts_file_name,
                  installed_path("lib/sadvise/plugin") / installed_preload_name(/*is_mpi3=*/false)});
  const std::vector<std::string> lines = output_lines(command);
  const std::vector<std::string> readable_on = text_after("sees: ", lines);
  const std::vector<std::string> unreadable_on = text_after("misses: ", lines);

  if (!unreadable_on.empty() && !readable_on.empty()) {
    return {"hints", Result::failed,
            fmt::format("{} cannot read {} while other nodes can, which hangs Open MPI jobs; mount it there",
                        sorted_hostlist(unreadable_on), folder.string())};
  }
  // Where no node has the package, no batch script is given anything.
  if (const std::vector<std::string> lacking = text_after("lacks: ", lines);
      !lacking.empty() && lacking.size() < readable_on.size() + unreadable_on.size()) {
    return {"hints", Result::failed,
            fmt::format("the plugin's package is missing on {}, which delays mpirun jobs; install it there",
                        sorted_hostlist(lacking))};
  }
  if (!unreadable_on.empty())
    return {"hints", Result::warning,
            fmt::format("none of {} can read {}, so no hint reaches such a job",
                        sorted_hostlist(unreadable_on), folder.string())};
  if (const std::vector<std::string> noexec_on = text_after("noexec: ", lines); !noexec_on.empty()) {
    return {"hints", Result::warning,
            fmt::format("{} is mounted noexec on {}, so that --advise=mpi cannot load its library",
                        folder.string(), sorted_hostlist(noexec_on))};
  }
  if (readable_on.size() == nodes.size())
    return {"hints", Result::ok,
            fmt::format("{} can read {}", sorted_hostlist(readable_on), folder.string())};
  std::vector<std::string> silent = nodes;
  std::erase_if(silent, [&](const std::string& node) { return std::ranges::count(readable_on, node) > 0; });
  if (!readable_on.empty())
    return {"hints", Result::failed,
            fmt::format("{} did not answer; {} may hang there", sorted_hostlist(silent), folder.string())};
  return {"hints", Result::warning,
          "the job that looks at the folder did not run: " + (lines.empty() ? "" : lines.front())};
}

}  // namespace sadvise::command
