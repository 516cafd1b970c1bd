#include "advisor/protocol/fabric.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <mutex>
#include <numeric>
#include <set>

#include "advisor/formats/topology/ibroute.hpp"
#include "advisor/queries/context.hpp"
#include "models/core/plural.hpp"
#include "models/network/routing/route_figures.hpp"
#include "models/network/routing/routings.hpp"
#include "models/network/routing/updown.hpp"

namespace sadvise::queries {
namespace {

constexpr std::size_t busiest_links_shown = 5;
/// A node's own link is always about full, so it counts among them only above this load.
constexpr double usual_access_load = 1.01;
/// Switch names in all the paths of one reply.
constexpr double max_path_names = 1e6;
/// In SwitchGraph::search_work. On a larger fabric, only the routing that was asked for is worked out.
constexpr double max_work_to_compare = 1e6;

std::optional<std::string> name_of_root(const Cluster& cluster, std::optional<SwitchId> root) {
  return root ? std::optional(cluster.switches()[*root].name) : std::nullopt;
}

/// The one asked for, or else the site's.
std::optional<SwitchId> given_root(const protocol::ReportRoutes& request, const Cluster& cluster,
                                   const Config& config) {
  if (request.root.empty()) return find_switch(cluster, config.routing.root);
  if (const auto root = find_switch(cluster, request.root)) return root;
  throw Error(fmt::format("cannot route from the root {:.80}: the fabric has no such switch{}", request.root,
                          hint_on_switch_names(cluster)),
              Fault::not_found);
}

std::vector<protocol::LoadedLink> busiest_links(const Cluster& cluster, const std::vector<double>& loads) {
  std::vector<LinkId> ids(loads.size());
  std::iota(ids.begin(), ids.end(), 0);
  std::erase_if(
      ids, [&](LinkId id) { return loads[id] <= (cluster.links()[id].is_access() ? usual_access_load : 0); });
  std::ranges::stable_sort(ids, std::greater{}, [&](LinkId id) { return loads[id]; });
  ids.resize(std::min(ids.size(), busiest_links_shown));
  std::vector<protocol::LoadedLink> rows;
  for (const LinkId id : ids) {
    const Link& link = cluster.links()[id];
    rows.push_back({cluster.name_of(link.from), cluster.name_of(link.to),
                    link.port > 0 ? std::optional(link.port) : std::nullopt, loads[id]});
  }
  return rows;
}

protocol::PathRow row_of(const Cluster& cluster, const Hops& path) {
  protocol::PathRow row{{cluster.name_of(cluster.links()[path.front().link].from)}};
  for (const Hop& hop : path) {
    if (hop.relayed) row.in_transit.push_back(row.switches.size() - 1);
    row.switches.push_back(cluster.name_of(cluster.links()[hop.link].to));
  }
  return row;
}

/// For each pair of switches the one to the first adapter, or in rotation all that differ.
std::vector<protocol::PathRow> list_paths(const Cluster& cluster, const GraphRouting& routing, bool rotates) {
  const SwitchId switches = cluster.switches().size();
  std::vector<std::vector<protocol::PathRow>> from_switch(switches);
  std::size_t names = 0;
  for (SwitchId to = 0; to < switches; ++to) {
    std::set<std::vector<std::string>> listed;
    for (std::size_t lane = 0; lane < (rotates ? routing.lane_shares(to).size() : 1); ++lane) {
      const std::vector<Hops> paths = routing.paths_of(to, lane);
      for (SwitchId from = 0; from < switches; ++from) {
        if (paths[from].empty()) continue;
        protocol::PathRow row = row_of(cluster, paths[from]);
        if (!listed.insert(row.switches).second) continue;
        if ((names += row.switches.size()) > max_path_names)
          throw Error(
              fmt::format("cannot list the paths: they pass over {:.0f} switches in all", max_path_names));
        from_switch[from].push_back(std::move(row));
      }
    }
  }
  std::vector<protocol::PathRow> rows;
  for (auto& some : from_switch) std::ranges::move(some, std::back_inserter(rows));
  return rows;
}

/// Every routing that fits, with the given root; and up*/down* with the best root, if that is another.
std::vector<protocol::AlternativeRouting> alternatives_to(const protocol::RouteReport& report,
                                                          const Cluster& cluster,
                                                          std::optional<SwitchId> root,
                                                          std::span<const ForwardingTable> tables) {
  const SwitchId best_root = choose_root(std::make_shared<const SwitchGraph>(cluster));
  std::vector<std::pair<RoutingMethod, SwitchId>> trials;
  for (const char* name : names_of(RoutingMethod{})) {
    const auto method = parse_named<RoutingMethod>(name);
    if (method != report.routing && (method != RoutingMethod::tree || cluster.layout() != Layout::mesh))
      trials.emplace_back(method, root.value_or(best_root));
    if (method == RoutingMethod::updown && root && *root != best_root) trials.emplace_back(method, best_root);
  }
  std::vector<protocol::AlternativeRouting> rows;
  for (const auto& [method, its_root] : trials) {
    try {
      const RoutedFabric routed = route_fabric(cluster, method, its_root, tables);
      const RouteFigures figures = analyse_routes(cluster, *routed.routing);
      rows.push_back({method, name_of_root(cluster, routed.root), figures.mean_hops, figures.throughput_bound,
                      figures.deadlock_cycle.empty(), figures.throughput_bound / report.throughput_bound});
    } catch (const Error&) {
      continue;  // it does not fit this fabric, and asking for it tells why
    }
  }
  return rows;
}

protocol::RouteReport report_of(const Cluster& cluster, RoutingMethod method, const RoutedFabric& routed) {
  const RouteFigures figures = analyse_routes(cluster, *routed.routing);
  protocol::RouteReport report{.routing = method,
                               .root = name_of_root(cluster, routed.root),
                               .mean_hops = figures.mean_hops,
                               .longest_hops = figures.longest_hops,
                               .mean_traffic_hops = figures.mean_traffic_hops,
                               .shortest_share = figures.shortest_share,
                               .mean_in_transit = figures.mean_relays,
                               .covered_share = figures.covered_share,
                               .throughput_bound = figures.throughput_bound,
                               .deadlock_free = figures.deadlock_cycle.empty(),
                               .busiest_links = busiest_links(cluster, figures.loads)};
  for (const LinkId link : figures.deadlock_cycle)
    report.deadlock_cycle.push_back(cluster.name_of(cluster.links()[link].from));
  return report;
}

/// Never rounded to none or to all.
std::string uncovered_percent(double covered_share) {
  const double percent = 100 * (1 - covered_share);
  if (percent < 0.1) return "under 0.1%";
  if (percent > 99.9 && covered_share > 0) return "over 99.9%";
  return fmt::format("{:.3g}%", percent);
}

std::string coverage_of_tables(double covered_share) {
  if (covered_share == 1) return "The tables give a route between every pair of nodes.";
  return fmt::format(
      "The tables have no route for {} of the traffic between switches; advice and `routes` spread that "
      "over the shortest paths, and the deadlock check leaves it out.",
      uncovered_percent(covered_share));
}

std::string coverage_of_tree(double covered_share) {
  return fmt::format(
      "No switch is above both ends of {} of the traffic between switches; the figures are for the nodes "
      "that are joined.",
      uncovered_percent(covered_share));
}

struct MergedTables {
  /// The new ones, and then the earlier ones of the topology's other switches.
  std::vector<ForwardingTable> tables;
  std::size_t kept = 0;
  /// New ones of switches that the topology lacks.
  std::size_t foreign = 0;
  /// A switch's new table differs from its earlier one.
  bool is_rerouted = false;
};

MergedTables merge_tables(const Cluster& cluster, const std::vector<ForwardingTable>& fresh,
                          const std::vector<ForwardingTable>& earlier) {
  std::map<std::uint64_t, const ForwardingTable*> fresh_of_switch;
  for (const Switch& each : cluster.switches()) fresh_of_switch[each.guid] = nullptr;
  MergedTables merged{fresh};
  for (const ForwardingTable& table : fresh) {
    if (fresh_of_switch.contains(table.switch_guid)) {
      fresh_of_switch[table.switch_guid] = &table;
    } else {
      ++merged.foreign;
    }
  }
  for (const ForwardingTable& table : earlier) {
    const auto found = fresh_of_switch.find(table.switch_guid);
    if (found == fresh_of_switch.end()) continue;
    if (found->second == nullptr) {
      merged.tables.push_back(table);
      ++merged.kept;
    } else if (*found->second != table) {
      merged.is_rerouted = true;
    }
  }
  return merged;
}

/// Tables from before and after a rerouting can each be sound, and still loop together.
RoutedFabric route_with_earlier(const Cluster& cluster, const MergedTables& merged) {
  try {
    return route_fabric(cluster, RoutingMethod::imported, {}, merged.tables);
  } catch (const Error& error) {
    throw Error(
        fmt::format("together with those imported earlier, {}; if the subnet manager has rerouted since, "
                    "replace them all at once: dump_fts | sadvise import routes -",
                    error.what()));
  }
}

}  // namespace

protocol::Done import_routes(const protocol::ImportRoutes& request, const Context& context) {
  // Two imports that merged with the same earlier tables would lose one's own.
  static std::mutex one_at_a_time;
  const std::scoped_lock turn(one_at_a_time);

  const std::vector<ForwardingTable> fresh = read_ibroute(request.file);
  const auto model = context.models.model();
  const Cluster& cluster = model->require_network().cluster;
  // Alone first, so that a fault of their own is not blamed on the earlier ones.
  RoutedFabric routed = route_fabric(cluster, RoutingMethod::imported, {}, fresh);
  const MergedTables merged = merge_tables(cluster, fresh, db::load_forwarding_tables(context.database));
  if (merged.kept > 0) routed = route_with_earlier(cluster, merged);
  db::replace_forwarding_tables(context.database, merged.tables);
  context.models.refit();

  const std::size_t known = fresh.size() - merged.foreign;
  std::string summary = fmt::format("Imported the tables of {} of {}", known,
                                    quantity(cluster.switches().size(), "switch", "switches"));
  if (merged.kept > 0)
    summary += fmt::format("; with the earlier ones, {} have tables now", known + merged.kept);
  summary += ".\n" + coverage_of_tables(analyse_routes(cluster, *routed.routing).covered_share);
  if (merged.is_rerouted && merged.kept > 0)
    summary += "\nThe routes have changed, so import again any tables that are from before the change.";
  if (merged.foreign > 0)
    summary += fmt::format("\n{} more are of switches that the topology lacks.", merged.foreign);
  if (const auto method = context.config.routing.method; method && method != RoutingMethod::imported)
    summary += fmt::format("\nAdvice does not use them while `routing` is {}.", name_of(*method));
  return {summary};
}

protocol::RouteReport report_routes(const protocol::ReportRoutes& request, const Context& context) {
  // Anyone may ask, and it can take a core for seconds. ThreadSanitizer does not see a wait by the steady
  // clock.
  static std::timed_mutex one_at_a_time;
  const std::unique_lock turn(one_at_a_time, std::chrono::system_clock::now() + std::chrono::seconds(5));
  if (!turn)
    throw Error("cannot work out routes now: others are being worked out; try again", Fault::unavailable);

  const auto model = context.models.model();
  const Network& network = model->require_network();
  const Cluster& cluster = network.cluster;
  const SwitchGraph graph(cluster);
  check_search_work(graph);
  const std::optional<SwitchId> root = given_root(request, cluster, context.config);
  const RoutingMethod method = request.routing.value_or(*network.choice.method);
  const std::vector<ForwardingTable> tables = db::load_forwarding_tables(context.database);
  const RoutedFabric routed = route_fabric(cluster, method, root, tables);

  protocol::RouteReport report = report_of(cluster, method, routed);
  if (request.paths)
    report.paths = list_paths(cluster, *routed.routing, method == RoutingMethod::in_transit_rotation);
  if (!network.routing_warning.empty())
    report.notes.push_back(fmt::format("In advice, {}.", network.routing_warning));
  const std::string& configured_root = context.config.routing.root;
  // If advice has a root, its routing warning says the same.
  if (!root && !configured_root.empty() && !has_root(*network.choice.method))
    report.notes.push_back(fmt::format("The {}.", unknown_root_warning(cluster, configured_root)));
  if (method == RoutingMethod::imported) {
    report.notes.push_back(coverage_of_tables(report.covered_share));
  } else if (report.covered_share < 1) {
    report.notes.push_back(coverage_of_tree(report.covered_share));
  }
  if (graph.search_work() <= max_work_to_compare) {
    report.alternatives = alternatives_to(report, cluster, root, tables);
  } else {
    report.notes.emplace_back(
        "The fabric is too large to compare all routings at once; ask for each in turn.");
  }
  if (uses_relays(method) || !report.alternatives.empty()) {
    report.notes.emplace_back(
        "In-transit buffers are a what-if on adapters that cannot relay packets, and "
        "InfiniBand's cannot.");
  }
  return report;
}

Routes fabric_routes() {
  return {route(Access::import, import_routes), route(Access::anyone, report_routes)};
}

}  // namespace sadvise::queries
