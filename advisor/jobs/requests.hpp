#pragma once

#include "advisor/jobs/context.hpp"
#include "advisor/protocol/plugin.hpp"
#include "advisor/protocol/profile.hpp"
#include "advisor/protocol/routes.hpp"

// What the plugin asks on a job's behalf, in the order of a job's life.

namespace sadvise::jobs {

/// Decides on the job's nodes, and steers it to them.
protocol::Submitted submit(const protocol::Submit& request, const Context& context);
protocol::Ordered order(const protocol::Order& request, const Context& context);
/// Chooses the step's hints, and records the step.
protocol::Launched launch(const protocol::Launch& request, const Context& context);
protocol::Done confirm_launch(const protocol::ConfirmLaunch& request, const Context& context);
protocol::Done report_missing_preload(const protocol::ReportMissingPreload& request, const Context& context);
protocol::Done finish_step(const protocol::FinishStep& request, const Context& context);
protocol::Done store_profile(const protocol::StoreProfile& request, const Context& context);

using Route = protocol::Route<Context>;
const std::vector<Route>& routes();

/// Answers within the caller's rate limit, and counts the time that it took.
std::string answer(const Route& route, const std::string& body, const Context& context);

}  // namespace sadvise::jobs
