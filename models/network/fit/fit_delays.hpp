#pragma once

#include "models/network/fit/survey_index.hpp"

namespace sadvise {

/// Sets C and t of the nodes that the survey's one-to-two experiments tell about.
void fit_host_delays(Cluster& cluster, const SurveyIndex& survey);

/// Fits the links' latencies to the empty round trips, after the hosts' fixed delays are subtracted.
void fit_link_latencies(Network& network, const SurveyIndex& survey);

}  // namespace sadvise
