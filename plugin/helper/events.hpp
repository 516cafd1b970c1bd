#pragma once

#include <string>
#include <vector>

#include "advisor/formats/config/config.hpp"
#include "advisor/protocol/codec.hpp"
#include "plugin/helper/helper_input.hpp"

namespace sadvise::helper {

struct Response {
  /// Lines for the plugin: "token TOKEN", "set NAME=VALUE", "tasks COUNT" with "order HOSTLIST", or "memo
  /// TEXT". A memo is state that the plugin keeps and hands back at the launch: first the rank order, and
  /// then the step's description.
  std::vector<std::string> lines;
  /// For the user, with `verbose`.
  std::string summary;
};

/// Asks the daemon about the event in `input`. Only what the helper can check itself is passed on.
Response respond(const HelperInput& input, const Config& config, const protocol::Transport& daemon);

}  // namespace sadvise::helper
