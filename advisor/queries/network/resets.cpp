#include "advisor/queries/network/resets.hpp"

#include <fmt/core.h>

#include <ctime>

#include "advisor/formats/text/hostlist.hpp"
#include "advisor/learn/node_names.hpp"
#include "advisor/protocol/network.hpp"
#include "advisor/queries/network/node_rows.hpp"
#include "models/network/graph/parts.hpp"

namespace sadvise::queries {
namespace {

std::string known_part_name(const Model& model, const std::string& name) {
  if (const auto part = model.measured ? find_part(model.measured->cluster, name) : std::nullopt)
    return part->name;
  if (const Health* const node = model.history().find_node(known_name(model, name))) return node->name;
  throw Error(describe_unknown_node(model, name) + "; nor is it a switch or a link", Fault::not_found);
}

protocol::Done reset_parts(const protocol::ResetNodes& request, const Context& context) {
  const auto model = context.models.learned_model();
  std::vector<std::string> names = expand_part_names(*model, request.nodelist);
  for (std::string& name : names) name = known_part_name(*model, name);
  if (names.empty()) throw Error("cannot reset: no node was named");
  db::reset_parts(context.database, names, std::time(nullptr));
  return {fmt::format("Earlier jobs and probes no longer count against {}.{}", compress_hostlist(names),
                      learn_resets(context))};
}

}  // namespace

std::vector<std::string> expand_part_names(const Model& model, const std::string& list) {
  if (model.measured && find_part(model.measured->cluster, list)) return {list};
  return expand_hostlist(list);
}

std::string learn_resets(const Context& context) {
  context.models.refit();
  context.models.relearn();
  const auto problem = context.hints_directory ? context.hints_directory->problem() : std::nullopt;
  return problem ? fmt::format(" `sadvise node check` keeps the old verdict while the daemon {}.", *problem)
                 : "";
}

Routes resets_routes() { return {route(Access::admin, reset_parts)}; }

}  // namespace sadvise::queries
