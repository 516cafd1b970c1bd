#pragma once

#include "advisor/jobs/job_service.hpp"
#include "advisor/queries/handlers.hpp"

namespace sadvise::daemon {

/// For the requests that need the running cluster as well as the database.
struct Context : queries::Context {
  jobs::JobService& service;
};

using protocol::Access;
using protocol::route;
using Routes = std::vector<protocol::Route<Context>>;

// Each takes the place of the query with its path.
Routes control_routes();
Routes doctor_routes();
Routes probe_routes();
Routes status_routes();

/// Logs a change that the caller has made, and stores it in the audit. A database that fails does not undo
/// it.
void log_change(const queries::Context& context, const std::string& action, const std::string& detail);

}  // namespace sadvise::daemon
