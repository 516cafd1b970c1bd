#pragma once

#include <cstdint>

#include "advisor/command/network/probe_job.hpp"
#include "advisor/protocol/timings.hpp"

namespace sadvise::command {

/// Runs the plan on its nodes, and returns the cases that were timed within the budget. A library takes its
/// forced algorithm at start-up, so each one is a step of its own, all in one allocation.
protocol::TimingSet time_collectives(const protocol::TimingSet& plan, std::uint64_t budget_seconds,
                                     ProbeJob job);

}  // namespace sadvise::command
