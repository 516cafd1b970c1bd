#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "models/statistics/history.hpp"

// A fitted history as bytes, which take far less time to read than the fit took. They are a cache, and no
// format: other releases and other machines may refuse them.

namespace sadvise {

/// For a result of fit_history.
std::string to_bytes(const History& history);

/// Nothing if another release wrote them. It trusts the indexes in them, so check them for damage first. The
/// history has no network and no experiments until it has been through update_history.
std::optional<History> history_from_bytes(std::string_view bytes);

}  // namespace sadvise
