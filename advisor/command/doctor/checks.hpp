#pragma once

#include <string>
#include <vector>

#include "advisor/formats/config/config.hpp"
#include "advisor/protocol/operations.hpp"

// What `doctor` finds out from where it runs, as a job would.

namespace sadvise::command {

using protocol::Check;
using protocol::Result;

Check check_plugin(const Config& config);

/// One for each library that the site lists.
std::vector<Check> check_mpi_libraries(const Config& config);

/// Starts a job on the nodes, which may put it into a container by its options.
Check check_hints_directory(const std::filesystem::path& folder, const std::string& nodelist,
                            const std::vector<std::string>& srun_options);

/// What a program prints to either stream within a minute.
std::vector<std::string> output_lines(std::vector<std::string> command);

/// What follows `start` in each line that has it.
std::vector<std::string> text_after(const std::string& start, const std::vector<std::string>& lines);

}  // namespace sadvise::command
