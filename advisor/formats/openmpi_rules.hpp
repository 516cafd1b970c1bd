#pragma once

#include <span>
#include <string>

#include "models/core/ids.hpp"
#include "models/schedules/hint.hpp"

namespace sadvise {

/// A rules file for the `tuned` component, in the classic format that every version reads. Its rules hold for
/// communicators of just `ranks` ranks; all others keep the default.
std::string openmpi_rules_file(std::span<const Hint> hints, Rank ranks);

}  // namespace sadvise
