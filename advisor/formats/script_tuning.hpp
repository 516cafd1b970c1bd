#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sadvise {

/// The first setting of collective algorithms that a shell script or a command line appears to make: by an
/// assignment, or by an option of mpirun. It reads words and does not run the shell, so it can miss one.
std::optional<std::string> find_tuning_in_script(std::string_view script);

/// The paths after `source` and `.`, with a leading ~ or variable replaced.
std::vector<std::string> files_sourced_by(std::string_view script,
                                          const std::map<std::string, std::string>& variables);

}  // namespace sadvise
