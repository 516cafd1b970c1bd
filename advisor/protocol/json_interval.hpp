#pragma once

#include "advisor/protocol/json.hpp"
#include "models/statistics/interval.hpp"

namespace sadvise {

SADVISE_FIELDS(Interval, value, low, high)

}  // namespace sadvise
