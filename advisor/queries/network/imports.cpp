#include <fmt/core.h>

#include <algorithm>
#include <ctime>

#include "advisor/formats/measurements/links_csv.hpp"
#include "advisor/learn/node_names.hpp"
#include "advisor/mpi/timings_file.hpp"
#include "advisor/protocol/advice.hpp"
#include "advisor/protocol/network.hpp"
#include "advisor/queries/context.hpp"
#include "advisor/queries/network/measurements.hpp"
#include "models/core/plural.hpp"

namespace sadvise::queries {

protocol::Done import_topology(const protocol::ImportTopology& request, const Context& context) {
  const Topology& topology = request.topology;
  // What is stored must load, or the daemon could not start again.
  const Network network = Network::from_topology(topology, context.config.network, context.config.routing,
                                                 db::load_forwarding_tables(context.database));
  db::replace_topology(context.database, db::TopologyOrigin::imported, topology);
  context.models.refit();
  const std::vector<std::string> names =
      load_named_topology(context.database, db::TopologyOrigin::imported).value().nodes;
  std::string summary = fmt::format("Imported {} and {}.", quantity(names.size(), "node"),
                                    quantity(topology.switches.size(), "switch", "switches"));
  if (const auto unnamed = std::ranges::count_if(topology.nodes, is_named_by_guid); unnamed > 0) {
    summary +=
        fmt::format("\n{} of the nodes are adapters that name no host; they go by their GUIDs.", unnamed);
  }
  if (const auto renamed = std::ranges::mismatch(topology.nodes, names).in1; renamed != topology.nodes.end())
    summary += fmt::format("\nHosts such as {} go by their names in Slurm.", *renamed);
  if (const auto mismatch = mismatch_of_names(context.database))
    summary += fmt::format("\nWarning: {}.", *mismatch);
  if (!network.routing_warning.empty()) summary += fmt::format("\nWarning: {}.", network.routing_warning);
  return {summary};
}

protocol::Done import_links(const protocol::ImportLinks& request, const Context& context) {
  return store_imported_pairs(read_links(request.file, context.models.model()->require_network()), context);
}

protocol::Done import_timings(const protocol::ImportTimings& request, const Context& context) {
  const LibraryName library = library_for(request.library, context.config);
  const std::vector<Timing> timings = read_timings(request.file, library);
  db::add_timings(context.database, timings, std::time(nullptr));
  context.models.refit();
  return {fmt::format("Imported {} of {}.", quantity(timings.size(), "timing"), library)};
}

Routes imports_routes() {
  return {route(Access::import, import_topology), route(Access::import, import_links),
          route(Access::import, import_timings)};
}

}  // namespace sadvise::queries
