#include "advisor/protocol/timings.hpp"

#include "advisor/protocol/json.hpp"

namespace sadvise {

SADVISE_FIELDS(Timing, library, collective, algorithm, nodes, tasks_per_node, bytes, seconds, segment_bytes,
               uncertainty_seconds)

}  // namespace sadvise

namespace sadvise::protocol {

SADVISE_MESSAGE(TimingSet, library, nodes, timings)
SADVISE_MESSAGE(PlanTimings, nodelist, partition, tasks_per_node, budget_seconds, library)
SADVISE_MESSAGE(StoreTimings, measured)

}  // namespace sadvise::protocol
