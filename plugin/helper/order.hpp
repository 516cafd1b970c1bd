#pragma once

#include <optional>

#include "advisor/protocol/plugin.hpp"
#include "plugin/helper/events.hpp"

namespace sadvise::helper {

/// The order of a step's ranks. It depends on the step's words, and not on the job's other steps.
Response answer_order(const HelperInput& input, const Config& config, const protocol::Transport& daemon);

/// At the launch: that answer, as far as the plugin could act on it.
std::optional<protocol::Ordered> applied_order(const HelperInput& input);

}  // namespace sadvise::helper
