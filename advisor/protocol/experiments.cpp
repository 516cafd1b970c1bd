#include "advisor/protocol/experiments.hpp"

#include "advisor/protocol/json_interval.hpp"

namespace sadvise {

SADVISE_FIELDS(LoadResponse, network_slowdown, coefficient_of_variation, coefficient_of_mean,
               relative_variation, factor)

}  // namespace sadvise

namespace sadvise::protocol {

SADVISE_FIELDS(ReplayRow, jobs, started_at_once, steered, communication_seconds, exposed_jobs,
               exposed_node_time, mean_wait_seconds, node_hours, utilisation, useful_utilisation)
SADVISE_MESSAGE(Replayed, simulated, best_fit, advised, left_out)
SADVISE_MESSAGE(RunReplay, suspect_tier, load, selector)
SADVISE_MESSAGE(LoadPlan, program_nodes, load_nodes)
SADVISE_MESSAGE(PlanLoad, nodes, nodelist, partition)
SADVISE_FIELDS(LoadLevel, load, seconds, response)
SADVISE_MESSAGE(SensitivityResult, program_nodes, load_nodes, quiet_seconds, quiet_mean_seconds,
                quiet_coefficient_of_variation, levels, sigma, tolerated_slowdown, network_goal, is_stored)
SADVISE_MESSAGE(StoredSensitivity, user)
SADVISE_MESSAGE(StoreSensitivity, program, tag, nodes, sigma)

}  // namespace sadvise::protocol
