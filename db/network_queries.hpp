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
/// Oldest first, without what was observed of a node before its reset.
std::vector<Survey> load_surveys(Database& database);

/// A timing replaces an older one of the same case.
void add_timings(Database& database, const std::vector<Timing>& timings, UnixTime taken_at);
/// Oldest first, without those taken on a node before its reset.
std::vector<Timing> load_timings(Database& database);

void reset_nodes(Database& database, const std::vector<std::string>& nodes, UnixTime now);
/// By node, the time of its latest reset.
std::map<std::string, UnixTime> load_resets(Database& database);

}  // namespace sadvise::db
