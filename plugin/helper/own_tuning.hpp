#pragma once

#include <optional>

#include "models/core/reason.hpp"
#include "plugin/helper/linked_mpi.hpp"

namespace sadvise::helper {

/// Whether it is tuning to hand the collectives to UCC or hcoll. The preload sees that for itself.
enum class Vendors { count, ignore };

/// Whether somebody else already decides the job's collectives: its variables, its script or command line, a
/// parameter file of the user's or the site's, or a vendor's component. On Open MPI 4.1 a rules file would
/// beat them.
std::optional<Reason> find_own_tuning(const HelperInput& input, const std::filesystem::path& program,
                                      const MpiInstallation& installation, Vendors vendors = Vendors::count);

/// Whether a command or a script mentions mpirun, under any of its names.
bool names_launcher(const std::string& text);

/// Whether a batch script's mpirun may give only some ranks the script's environment: it would if it started
/// them without Slurm, filtered their variables, or ran several programs as one. A script that turns advice
/// off counts too, since mpirun asks nobody.
std::optional<Reason> find_own_launch(const HelperInput& input, const std::filesystem::path& script);

}  // namespace sadvise::helper
