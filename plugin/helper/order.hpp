#pragma once

#include <optional>

#include "advisor/protocol/plugin.hpp"
#include "plugin/helper/events.hpp"

namespace sadvise::helper {

/// The order of a step's ranks. It comes from the daemon, unless an earlier step has settled it for the job.
Response answer_order(const HelperInput& input, const Config& config, const protocol::Transport& daemon);

/// At the launch: that answer, as far as the plugin could act on it.
std::optional<protocol::Ordered> applied_order(const HelperInput& input, const Config& config);

}  // namespace sadvise::helper
