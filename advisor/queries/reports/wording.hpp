#pragma once

#include <string>

#include "advisor/protocol/reports.hpp"

// Words that the reports use both in the terminal and on the page.
#include "advisor/formats/text/table.hpp"

namespace sadvise::queries {

/// Its tag, or else its job name with its program.
std::string label_of(const WorkloadKey& key);

/// The columns that name a workload, and then `rest`.
Row workload_row(const WorkloadKey& key, const Row& rest);

/// Why its figures may mislead. Empty for most.
std::string note_on(const protocol::WorkloadRow& row);

/// Definitions for the remarks below a report. Each fits on one line.
inline constexpr const char* control_group_definition =
    "  control group  jobs drawn at random and left alone in mode apply, so that the gain can be measured";
inline constexpr const char* suspect_tier_definition =
    "  suspect tier   giving nodes that were found slow a higher weight, so that Slurm picks them last";

/// For a report's `complete_from`. Prints nothing without a time.
void print_complete_from(std::optional<UnixTime> time);

std::string describe(BenefitFinding finding);
std::string describe(const ArmCounts& arm);

}  // namespace sadvise::queries
