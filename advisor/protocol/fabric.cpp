#include "advisor/protocol/fabric.hpp"

#include "advisor/protocol/json.hpp"

namespace sadvise::protocol {

SADVISE_MESSAGE(ImportRoutes, file)
SADVISE_FIELDS(LoadedLink, from, to, port, load)
SADVISE_FIELDS(AlternativeRouting, routing, root, mean_hops, throughput_bound, deadlock_free, gain)
SADVISE_FIELDS(PathRow, switches, in_transit)
SADVISE_MESSAGE(RouteReport, routing, root, mean_hops, longest_hops, mean_traffic_hops, shortest_share,
                mean_in_transit, covered_share, throughput_bound, deadlock_free, deadlock_cycle,
                busiest_links, alternatives, notes, paths)
SADVISE_MESSAGE(ReportRoutes, routing, root, paths)
SADVISE_MESSAGE(HypercubeReport, unicast_cycles, broadcast_cycles, saturated, saturation_rate)

}  // namespace sadvise::protocol
