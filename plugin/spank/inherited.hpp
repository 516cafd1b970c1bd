#pragma once

#include <string>
#include <string_view>

namespace sadvise::plugin {

/// With each variable NAME, the helper sets SADVISE_SET_NAME to the same value.
inline constexpr std::string_view marker_prefix = "SADVISE_SET_";
inline constexpr std::string_view rules_variable = "OMPI_MCA_coll_tuned_dynamic_rules_filename";
/// This list may also hold the user's own libraries, so its SADVISE_SET_ marker holds only our entry.
inline constexpr std::string_view preload_variable = "LD_PRELOAD";

/// Removes `entry` with one separator each time, so that a list to which the helper appended is restored
/// exactly.
std::string without_entry(std::string list, std::string_view entry);

/// Removes the variables that an outer job's hints put into this environment, so that an inner srun or a
/// nested sbatch starts from the user's own. One that the user has changed since is theirs, and stays.
void drop_inherited_hints();

}  // namespace sadvise::plugin
