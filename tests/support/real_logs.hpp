#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "models/statistics/run_log.hpp"

namespace sadvise::testing {

/// The text of a file, which may be packed with gzip.
std::string unpacked(const std::filesystem::path& path);

/// The runs of a log in the Standard Workload Format, in order of start. They have no nodes, and the
/// program's number stands for the job's name.
std::vector<RunRecord> read_swf(const std::filesystem::path& path, std::uint32_t processors_per_node);

/// Gives each run the first of `nodes` nodes that are free at its start, or else those that are free soonest.
void place_by_first_fit(std::vector<RunRecord>& runs, std::size_t nodes);

RunLog log_of(const std::vector<RunRecord>& runs);

}  // namespace sadvise::testing
