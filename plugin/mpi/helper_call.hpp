#pragma once

#include <string_view>

namespace sadvise::preload {

/// Runs sadvise-ask with `input` for its input. It keeps the site's deadline itself, and is killed after a
/// second in any case. Nothing comes back, and no failure shows.
void call_helper(const char* path, std::string_view input);

}  // namespace sadvise::preload
