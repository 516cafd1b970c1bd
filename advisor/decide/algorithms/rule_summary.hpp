#pragma once

#include <span>
#include <string>

#include "models/schedules/hint.hpp"

namespace sadvise {

/// Ascending rules for people: "pipeline in 8 KiB segments from 32 KiB, default from 2 GiB". Empty if all ask
/// for the default.
std::string summary_of_rules(std::span<const Rule> rules);

}  // namespace sadvise
