#include <fmt/core.h>

#include <ctime>

#include "advisor/protocol/experiments.hpp"
#include "advisor/queries/context.hpp"
#include "advisor/system/accounts.hpp"
#include "db/history_queries.hpp"

namespace sadvise::queries {
namespace {

constexpr std::size_t max_label_bytes = 255;
constexpr std::uint64_t max_experiment_nodes = 1'000'000;
constexpr double max_stored_sigma = 100;

protocol::StoredSensitivity store_sensitivity(const protocol::StoreSensitivity& request,
                                              const Context& context) {
  const auto refuse = [](const std::string& cause) {
    return Error("cannot store the sensitivity: " + cause);
  };
  if (request.program.empty() || std::max(request.program.size(), request.tag.size()) > max_label_bytes)
    throw refuse(
        fmt::format("it needs a program's name, and that and the tag may have {} bytes", max_label_bytes));
  if (request.nodes == 0 || request.nodes > max_experiment_nodes)
    throw refuse(fmt::format("{} is not a number of nodes", request.nodes));
  const Interval& sigma = request.sigma;
  if (!sigma.contains(sigma.value) || std::max(-sigma.low, sigma.high) > max_stored_sigma)
    throw refuse(fmt::format("sigma must lie in its interval, and that within ±{}", max_stored_sigma));

  const std::string user = user_name(context.caller.user_id);
  db::save_sensitivity(context.database,
                       {user, request.tag, request.program, static_cast<std::uint32_t>(request.nodes),
                        std::time(nullptr), sigma});
  context.models.outdate_history();
  return {user};
}

}  // namespace

Routes sensitivity_routes() { return {route(Access::anyone, store_sensitivity)}; }

}  // namespace sadvise::queries
