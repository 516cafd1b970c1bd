#pragma once

#include <string>

#include "models/core/estimate.hpp"

namespace sadvise {

/// A time as sacct's -S and -E take it, in the local zone: YYYY-MM-DD[THH:MM[:SS]], MM/DD[/YY], HH:MM[:SS],
/// today, midnight, now, or now-7days with seconds, minutes, hours, days or weeks. A date and a time may be
/// followed by a zone, such as Z or +01:00. Anything else is an Error.
UnixTime parse_time_option(const std::string& text, UnixTime now);

}  // namespace sadvise
