#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace sadvise::plugin {

using Clock = std::chrono::steady_clock;

/// Runs sadvise-ask with `input`, and returns all that it printed. Its first line, "budget MILLISECONDS",
/// says how long it may take. If it takes longer, it is killed and there is no output.
std::optional<std::string> run_helper(const std::string& input);

/// Whether a helper that has answered stays for the next question, since starting one takes longer than most
/// answers. It leaves by itself after a second without one. Turning this off ends it.
void keep_helper(bool keep);

/// A path under the prefix that the plugin is installed in. Empty if that cannot be found.
std::string installed_file(const std::string& relative_path);

}  // namespace sadvise::plugin
