#pragma once

#include <cstdint>
#include <map>

#include "models/network/fit/survey_index.hpp"

namespace sadvise {

/// Two costs within this factor count as the same. Chosen by judgement: above the variation between probes,
/// and below `suspect_slowdown`.
inline constexpr double same_cost_factor = 1.15;

/// By cable: the seconds per byte of the fastest transfer across it. The cable costs this at most.
using CostCeilings = std::map<std::uint32_t, double>;

/// Sets the rate of each cable that the survey shows to be the slowest of some route, and returns what it
/// shows of the others. A cable has one rate, that of its slower direction.
CostCeilings fit_link_rates(Network& network, const SurveyIndex& survey);

}  // namespace sadvise
