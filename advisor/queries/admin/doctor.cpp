#include <fmt/format.h>

#include <ctime>

#include "advisor/learn/node_names.hpp"
#include "advisor/queries/admin/audit.hpp"
#include "advisor/queries/handlers.hpp"
#include "db/maintenance_queries.hpp"
#include "models/core/plural.hpp"

namespace sadvise::queries {

namespace {

using protocol::Check;
using protocol::Result;

Check check_database(const Context& context) {
  if (const auto damage = db::find_damage(context.database))
    return {"database", Result::failed,
            fmt::format("it is damaged ({}); stop the daemon and run `sadvise db restore FILE`", *damage)};
  return {"database", Result::ok, "sound"};
}

Check check_backup(db::Database& database) {
  const auto time = db::last_time_of(database, backup_action);
  if (!time) return {"backup", Result::warning, "there is none; run `sadvise db backup FILE`"};
  const UnixTime days = (std::time(nullptr) - *time) / day_seconds;
  return {"backup", days < 7 ? Result::ok : Result::warning,
          fmt::format("the last is {} old", quantity(days, "day"))};
}

Check check_losses(db::Database& database) {
  const Losses losses = db::load_losses(database);
  std::vector<std::string> counts;
  for (const auto& [kind, count] : losses) {
    if (count > 0) counts.push_back(fmt::format("{} {}", count, name_of(kind)));
  }
  if (counts.empty()) return {"losses", Result::ok, "none"};
  if (losses.at(Loss::job_end) == 0 && std::time(nullptr) - db::last_loss_at(database) > 7 * day_seconds)
    return {"losses", Result::ok, fmt::format("none in the last week; before, {}", fmt::join(counts, ", "))};
  return {"losses", Result::warning,
          fmt::format("{}; `sadvise import jobs` brings back what sacct -D knows", fmt::join(counts, ", "))};
}

}  // namespace

protocol::DoctorFindings examine(const protocol::RunDoctor& /*request*/, const Context& context) {
  protocol::DoctorFindings reply{{check_database(context)}};
  std::vector<Check>& checks = reply.checks;
  if (checks.back().result != Result::failed)
    checks.insert(checks.end(), {check_backup(context.database), check_losses(context.database)});
  if (const auto mismatch =
          checks.front().result == Result::ok ? mismatch_of_names(context.database) : std::nullopt)
    checks.push_back({"names", Result::warning, *mismatch});
  if (const auto network = context.models.model()->measured; network && !network->routing_warning.empty())
    checks.push_back({"routing", Result::warning, network->routing_warning});
  return reply;
}

Routes doctor_routes() { return {route(Access::reader, examine)}; }

}  // namespace sadvise::queries
