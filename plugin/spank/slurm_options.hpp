#pragma once

#include <map>
#include <optional>
#include <string>

namespace sadvise::plugin {

/// By long name.
using Options = std::map<std::string, std::string, std::less<>>;

/// The options that the user set for this srun, sbatch or salloc, wherever they came from.
///
/// SPANK has no call for this. The three programs export their options and libslurm its accessors, in every
/// release from 22.05 to 26.05, but nothing promises that; where a symbol is missing, there is no result.
std::optional<Options> options_set();

/// The MPI plugin that srun will use, whether the user or MpiDefault chose it. Empty if it cannot be read.
std::string mpi_plugin();

/// Has srun put rank k on entry k of `hostlist`. Does nothing, and returns false, unless srun is about to
/// start just `tasks` tasks: a list of another length would be fatal to the step.
bool set_rank_order(const std::string& hostlist, const std::string& tasks);

}  // namespace sadvise::plugin
