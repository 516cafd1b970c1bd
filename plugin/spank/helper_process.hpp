#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace sadvise::plugin {

using Clock = std::chrono::steady_clock;

/// Runs sadvise-ask with `input`, and returns all that it printed. It keeps the deadline itself; if it fails to,
/// it is killed and there is no output. Its first line, "budget MILLISECONDS", says when that is.
std::optional<std::string> run_helper(const std::string& input);

}  // namespace sadvise::plugin
