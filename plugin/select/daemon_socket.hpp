#pragma once

#include <string>
#include <string_view>

#include "plugin/select/time_budget.hpp"

namespace sadvise::selector {

/// Sends a message to the daemon, and returns its reply. That is empty if there is no daemon, if whoever
/// listens is neither root nor the owner of the socket's folder, or if the deadline comes first.
std::string exchange_with_daemon(std::string_view message, Clock::time_point deadline);

}  // namespace sadvise::selector
