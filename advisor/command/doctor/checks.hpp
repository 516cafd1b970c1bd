#pragma once

#include <string>
#include <vector>

#include "advisor/formats/config/config.hpp"
#include "advisor/protocol/operations.hpp"

// The checks that `doctor` makes on the local host, where it sees what a job would see.

namespace sadvise::command {

using protocol::Check;
using protocol::Result;

Check check_munge();

Check check_plugin(const Config& config);

/// One for each library that the site lists.
std::vector<Check> check_mpi_libraries(const Config& config);

/// Runs a short job on the nodes to see whether they can read `folder`. `srun_options` may put it in a
/// container.
Check check_hints_directory(const std::filesystem::path& folder, const std::string& nodelist,
                            const std::vector<std::string>& srun_options);

/// What a program prints to either stream within a minute.
std::vector<std::string> output_lines(std::vector<std::string> command);

/// What follows `start` in each line that has it.
std::vector<std::string> text_after(const std::string& start, const std::vector<std::string>& lines);

}  // namespace sadvise::command
