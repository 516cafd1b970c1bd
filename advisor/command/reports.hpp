#pragma once

#include <string>

#include "advisor/protocol/reports.hpp"

// Words that the reports use both in the terminal and on the page.

namespace sadvise::command {

/// Its tag, or else its job name with its program.
std::string label_of(const WorkloadKey& key);

/// Why its figures may mislead. Empty for most.
std::string note_on(const protocol::WorkloadRow& row);

std::string describe(Finding finding);
std::string describe(const ArmCounts& arm);

}  // namespace sadvise::command
