#pragma once

#include "models/network/fit/survey_index.hpp"

namespace sadvise {

/// Sets C and t of the nodes that the survey's one-to-two experiments tell about.
void fit_host_delays(Cluster& cluster, const SurveyIndex& survey);

/// Shares what the hosts leave of each empty round trip among the links of its route.
void fit_link_latencies(Network& network, const SurveyIndex& survey);

}  // namespace sadvise
