#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "plugin/helper/helper_input.hpp"

// What a job's shell script shows without being run. Each answer errs toward leaving the job alone.

namespace sadvise::helper {

/// A script's text with that of the files it includes by a plain path, two levels deep. Empty for a binary.
std::string script_text(const std::filesystem::path& program, const HelperInput& input);

/// The words of an srun, sbatch or salloc, with the text of every script that they name.
std::string submitted_text(const HelperInput& input);

/// Without comments, with continued lines joined, and with spaces for tabs.
std::vector<std::string> commands_of(std::string text);

/// Whether the script may set $SADVISE to `off`.
bool may_turn_advice_off(const std::string& script);

/// Whether it may set $SADVISE to `off` or to `exact`.
bool restricts_advice(const std::string& script);

}  // namespace sadvise::helper
