#pragma once

#include "advisor/protocol/json.hpp"
#include "models/statistics/benefit.hpp"

namespace sadvise {

SADVISE_FIELDS(Selection, from, until, user)

}  // namespace sadvise
