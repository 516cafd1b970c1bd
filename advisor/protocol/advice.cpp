#include "advisor/protocol/advice.hpp"

#include "advisor/protocol/json.hpp"

namespace sadvise::protocol {

SADVISE_FIELDS(PlacementRow, nodes, predicted_seconds, uncertainty_seconds, leaves, suspects)
SADVISE_MESSAGE(Placed, nodes, predicted_seconds, uncertainty_seconds, leaves, suspects, baseline, clear_gain)
SADVISE_MESSAGE(Place, nodes, tasks_per_node, among, pattern, bytes, traffic, level)
SADVISE_FIELDS(RunnerUpRow, algorithm, segment_bytes, predicted_seconds, uncertainty_seconds, timings)
SADVISE_FIELDS(ChoiceRow, collective, min_bytes, algorithm, segment_bytes, at_bytes, predicted_seconds,
               uncertainty_seconds, default_seconds, default_algorithm, reason, runners_up, on_trial)
SADVISE_FIELDS(PreloadRow, min_bytes, algorithm, segment_bytes, predicted_seconds, library_seconds)
SADVISE_MESSAGE(Choices, library, level, choices, preload)
SADVISE_MESSAGE(ChooseCollectives, nodelist, tasks_per_node, collective, bytes, only, level, library, preload)
SADVISE_MESSAGE(Environment, variables, hints, reason)
SADVISE_MESSAGE(GetEnvironment, nodelist, tasks_per_node, level, library)
SADVISE_MESSAGE(ImportTimings, file, library)

}  // namespace sadvise::protocol
