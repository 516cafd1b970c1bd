#pragma once

#include "advisor/mpi/library.hpp"

// Finds somebody's own tuning of collectives, for any family: a wrapper or a script may run any.

namespace sadvise {

bool tunes_collectives(std::string_view variable, std::string_view value);

/// The first such setting in a library's settings file, such as mca-params.conf.
std::optional<std::string> find_collective_tuning(const TextFile& settings);

/// The first such setting in a shell script or a command line.
std::optional<std::string> find_tuning_in_script(std::string_view script);

/// The settings files that any family would read. One that is missing is empty.
std::vector<TextFile> read_settings_files(const MpiInstallation& installation);

}  // namespace sadvise
