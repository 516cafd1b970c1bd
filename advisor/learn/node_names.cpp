#include "advisor/learn/node_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "advisor/formats/text/hostlist.hpp"
#include "db/node_name_queries.hpp"
#include "models/network/graph/host_names.hpp"

namespace sadvise {
namespace {

std::vector<std::string> names_in_recent_jobs(db::Database& database) {
  std::set<std::string> names;
  for (const std::string& hostlist : db::load_recent_hostlists(database)) {
    for (std::string& name : expand_hostlist(hostlist)) names.insert(std::move(name));
  }
  return {names.begin(), names.end()};
}

std::vector<std::string> names_not_among(std::vector<std::string> names,
                                         const std::vector<std::string>& others) {
  const HostIndex index(others);
  std::erase_if(names, [&](const std::string& name) { return index.find(name).has_value(); });
  return names;
}

std::string first_few(std::vector<std::string> names) {
  constexpr std::size_t shown = 4;
  std::ranges::sort(names, natural_less);
  const bool has_more = names.size() > shown;
  names.resize(std::min(names.size(), shown));
  return compress_hostlist(names) + (has_more ? " and others" : "");
}

}  // namespace

std::optional<Topology> load_named_topology(db::Database& database, db::TopologyOrigin origin) {
  std::optional<Topology> topology = db::load_topology(database, origin);
  if (!topology || origin == db::TopologyOrigin::slurm) return topology;
  if (const auto slurms = db::load_topology(database, db::TopologyOrigin::slurm))
    return with_slurm_names(std::move(*topology), slurms->nodes);
  const auto is_short = [](const std::string& name) { return short_host_name(name) == name; };
  if (std::ranges::all_of(topology->nodes, is_short)) return topology;
  return with_slurm_names(std::move(*topology), names_in_recent_jobs(database));
}

std::string known_name(const Model& model, const std::string& name) {
  if (const auto id = model.measured ? model.measured->cluster.find_node(name) : std::nullopt)
    return model.measured->cluster.nodes()[*id].name;
  if (model.history().find_node(name) != nullptr) return name;
  std::vector<std::string> same;
  for (const Health& node : model.history().nodes()) {
    if (is_same_host(node.name, name)) same.push_back(node.name);
  }
  return same.size() == 1 ? same.front() : name;
}

std::vector<std::string> known_names(const Model& model, const std::string& hostlist) {
  std::vector<std::string> names = expand_hostlist(hostlist);
  for (std::string& name : names) {
    name = known_name(model, name);
    // An unknown name makes the request fail, so the search for the rest would be wasted.
    const bool is_in_topology = model.measured && model.measured->cluster.find_node(name);
    if (!is_in_topology && model.history().find_node(name) == nullptr) break;
  }
  return names;
}

void use_cluster_names(std::vector<std::string>& names, const Cluster& cluster) {
  for (std::string& name : names) {
    if (const auto id = cluster.find_node(name)) name = cluster.nodes()[*id].name;
  }
}

std::optional<std::string> mismatch_of_names(db::Database& database) {
  const auto imported = load_named_topology(database, db::TopologyOrigin::imported);
  if (!imported) return std::nullopt;
  const auto slurms = db::load_topology(database, db::TopologyOrigin::slurm);
  const std::vector<std::string> names = slurms ? slurms->nodes : names_in_recent_jobs(database);
  const std::vector<std::string> missing = names_not_among(names, imported->nodes);
  if (missing.size() <= (slurms ? 0 : names.size() / 10)) return std::nullopt;
  const std::vector<std::string> unmatched = names_not_among(imported->nodes, names);
  return fmt::format(
      "the imported topology lacks {} of {} {} nodes ({}), so jobs on them get no advice; {}import "
      "one that has Slurm's names",
      missing.size(), slurms ? "Slurm's" : "the latest jobs'", names.size(), first_few(missing),
      unmatched.empty() ? "" : "it has " + first_few(unmatched) + " instead; ");
}

}  // namespace sadvise
