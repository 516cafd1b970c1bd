#pragma once

#include "advisor/protocol/faults.hpp"
#include "advisor/protocol/json.hpp"

namespace sadvise::protocol {

SADVISE_FIELDS(FaultBrief, kind, name, symptom, slowdown, since, cleared_at, probability, is_found_later)
SADVISE_FIELDS(FaultRow, kind, name, symptom, slowdown, since, cleared_at, probability, jobs, node_hours_lost,
               evidence, action)

}  // namespace sadvise::protocol
