#pragma once

#include "advisor/protocol/experiments.hpp"
#include "advisor/protocol/jobs.hpp"
#include "advisor/protocol/network.hpp"
#include "advisor/protocol/operations.hpp"
#include "advisor/protocol/overview.hpp"
#include "advisor/protocol/timings.hpp"
#include "advisor/queries/context.hpp"

// The handlers that other handlers build on. The daemon adds to most of these what only it knows.

namespace sadvise::queries {

protocol::Status get_status(const protocol::GetStatus& request, const Context& context);
/// The checks of the database come first.
protocol::DoctorFindings examine(const protocol::RunDoctor& request, const Context& context);
protocol::NodeDetail get_node(const protocol::GetNode& request, const Context& context);
protocol::LinkList list_links(const protocol::ListLinks& request, const Context& context);
protocol::Overview report_overview(const protocol::ReportOverview& request, const Context& context);
protocol::Done prune_jobs(const protocol::PruneJobs& request, const Context& context);
protocol::Done forget_user(const protocol::ForgetUser& request, const Context& context);

/// The nodes to use if a request names none. Only the daemon knows which are idle.
using IdleNodes = std::vector<std::string>;
protocol::ProbePlan plan_probe_on(const IdleNodes& idle, const protocol::PlanProbe& request,
                                  const Context& context);
protocol::TimingSet plan_timings_on(const IdleNodes& idle, const protocol::PlanTimings& request,
                                    const Context& context);
protocol::LoadPlan plan_load_on(const IdleNodes& idle, const protocol::PlanLoad& request,
                                const Context& context);

}  // namespace sadvise::queries
