#pragma once

#include <map>
#include <optional>
#include <vector>

#include "db/database.hpp"
#include "models/network/fit/observation.hpp"
#include "models/network/graph/topology.hpp"
#include "models/network/routing/forwarding_table.hpp"
#include "models/schedules/timing.hpp"

namespace sadvise::db {

enum class TopologyOrigin { imported, slurm };
constexpr auto names_of(TopologyOrigin) { return std::array{"imported", "slurm"}; }

void replace_topology(Database& database, TopologyOrigin origin, const Topology& topology);
std::optional<Topology> load_topology(Database& database, TopologyOrigin origin);

void replace_forwarding_tables(Database& database, const std::vector<ForwardingTable>& tables);
std::vector<ForwardingTable> load_forwarding_tables(Database& database);

void add_survey(Database& database, const Survey& survey);
Survey load_survey(Database& database, std::int64_t id);

/// The ids of the newest survey and the newest reset up to some point.
struct EventPosition {
  std::int64_t survey = 0;
  std::int64_t reset = 0;
};

/// A reset, or else the survey `position.survey`.
struct NetworkEvent {
  EventPosition position;
  std::optional<std::string> reset_name;
  UnixTime time = 0;
};

/// In the order in which they were stored.
std::vector<NetworkEvent> load_network_events(Database& database, EventPosition after);

/// A timing replaces an older one of the same case.
void add_timings(Database& database, const std::vector<Timing>& timings, UnixTime taken_at);
/// Oldest first, without those taken on a node before its reset.
std::vector<Timing> load_timings(Database& database);

/// Of nodes, links and switches.
void reset_parts(Database& database, const std::vector<std::string>& names, UnixTime now);
/// By the name of a node, a link or a switch, the time of its latest reset.
std::map<std::string, UnixTime> load_resets(Database& database);

}  // namespace sadvise::db
