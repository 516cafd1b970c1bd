#pragma once

#include "advisor/formats/config/config.hpp"
#include "advisor/formats/config/slurm_options.hpp"
#include "advisor/protocol/plugin.hpp"
#include "models/core/advise_options.hpp"
#include "plugin/helper/linked_mpi.hpp"

namespace sadvise::helper {

/// The job's options as they are sent to the daemon. Values that no decision needs are left out, since they
/// may be private: paths, comments, a script given with --wrap.
SlurmOptions shareable_options(const HelperInput& input);

/// The site's words and the user's. A word that is not known counts as `off`.
AdviseOptions advise_options_of(const HelperInput& input, const Config& config);

struct Program {
  std::filesystem::path file;
  std::vector<std::filesystem::path> libraries;
};
Program program_of(const HelperInput& input);

/// What the daemon needs to know of an srun step. No argument and no variable of the user's is among it.
protocol::Step describe_step(const Program& program, const HelperInput& input, const Config& config);

/// The launch of an srun step. `described` saves the work where its order was asked about.
protocol::Launch describe_launch(const HelperInput& input, const Config& config,
                                 std::optional<protocol::Step> described);

/// The step that the script's mpirun starts if it is given no counts: every task of the allocation.
protocol::Launch describe_batch_script(const HelperInput& input, const Config& config);

}  // namespace sadvise::helper
