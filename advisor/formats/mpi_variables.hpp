#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "advisor/formats/text.hpp"
#include "models/schedules/hint.hpp"
#include "models/schedules/timing.hpp"

// The environment variables and MCA parameters by which MPI libraries are tuned.

namespace sadvise {

using MpiVariables = std::map<std::string, std::string>;

/// Makes Open MPI read a rules file. Every rank must get them and see the file, or none.
MpiVariables openmpi_variables(const std::string& rules_path);

MpiVariables mpich_variables(std::span<const Hint> hints);

/// Makes the library run a planned timing's algorithm at every size, with no file; none for the default.
/// Those of different collectives can be merged, but some algorithms call reduce, bcast or gather, and would
/// feel theirs.
MpiVariables forcing_variables(const Timing& timing);

/// Whether this variable is somebody's own tuning of collectives, or hands them to a vendor's component.
bool tunes_collectives(std::string_view variable, std::string_view value);

/// The first parameter of an MCA parameter file, such as mca-params.conf, that does the same.
std::optional<std::string> find_collective_tuning(const TextFile& mca_file);

}  // namespace sadvise
