#include "db/network_queries.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "db/connection.hpp"

namespace sadvise::db {
namespace {

std::string joined(const std::vector<std::string>& names) { return fmt::format("{}", fmt::join(names, ",")); }

std::vector<std::string> split(const std::string& names) {
  std::vector<std::string> pieces;
  for (std::size_t start = 0; start < names.size(); start += pieces.back().size() + 1)
    pieces.push_back(names.substr(start, names.find(',', start) - start));
  return pieces;
}

bool predates_reset(const std::vector<std::string>& nodes, UnixTime time,
                    const std::map<std::string, UnixTime>& resets) {
  return std::ranges::any_of(
      nodes, [&](const std::string& node) { return resets.contains(node) && time <= resets.at(node); });
}

}  // namespace

void replace_topology(Database& database, TopologyOrigin origin, const Topology& topology) {
  database.write([&](Connection& connection) {
    Query(connection, "DELETE FROM vertices WHERE origin = ?").with(origin).run();
    Query(connection, "DELETE FROM cables WHERE origin = ?").with(origin).run();
    Query add_vertex(connection, "INSERT INTO vertices VALUES (?, ?, ?, ?, iif(?, ?, NULL))");
    for (const bool is_node : {true, false}) {
      std::size_t position = 0;
      for (const std::string& name : is_node ? topology.nodes : topology.switches) {
        const bool has_guid = !is_node && position < topology.switch_guids.size();
        const std::uint64_t guid = has_guid ? topology.switch_guids[position] : 0;
        add_vertex.with(origin, is_node, position++, name, has_guid, guid).run();
      }
    }
    Query add_cable(connection, "INSERT INTO cables VALUES (?, ?, ?, ?, ?, ?, ?, ?)");
    std::size_t position = 0;
    for (const auto& [lower, upper, mb_s, lower_port, upper_port] : topology.cables)
      add_cable.with(origin, position++, lower.is_node, lower.index, upper, mb_s, lower_port, upper_port)
          .run();
  });
}

std::optional<Topology> load_topology(Database& database, TopologyOrigin origin) {
  Topology topology;
  database.read([&](Connection& connection) {
    Query vertices(
        connection,
        "SELECT is_node, name, guid NOTNULL, guid FROM vertices WHERE origin = ? ORDER BY is_node, position");
    vertices.with(origin);
    bool is_node = false;
    bool has_guid = false;
    std::uint64_t guid = 0;
    for (std::string name; vertices.next(is_node, name, has_guid, guid);) {
      (is_node ? topology.nodes : topology.switches).push_back(name);
      if (has_guid) topology.switch_guids.push_back(guid);
    }

    Query cables(connection,
                 "SELECT lower_is_node, lower, upper, mb_s, lower_port, upper_port FROM cables "
                 "WHERE origin = ? ORDER BY position");
    cables.with(origin);
    for (Cable cable; cables.next(cable.lower.is_node, cable.lower.index, cable.upper, cable.mb_s,
                                  cable.lower_port, cable.upper_port);)
      topology.cables.push_back(cable);
  });
  if (topology.nodes.empty()) return std::nullopt;
  return topology;
}

void replace_forwarding_tables(Database& database, const std::vector<ForwardingTable>& tables) {
  database.write([&](Connection& connection) {
    Query(connection, "DELETE FROM forwarding_tables").run();
    Query add(connection, "INSERT INTO forwarding_tables VALUES (?, CAST(? AS BLOB))");
    for (const auto& [guid, ports] : tables) add.with(guid, std::string(ports.begin(), ports.end())).run();
  });
}

std::vector<ForwardingTable> load_forwarding_tables(Database& database) {
  std::vector<ForwardingTable> tables;
  database.read([&](Connection& connection) {
    Query rows(connection, "SELECT switch_guid, ports FROM forwarding_tables");
    std::uint64_t guid = 0;
    for (std::string ports; rows.next(guid, ports);) tables.push_back({guid, {ports.begin(), ports.end()}});
  });
  return tables;
}

void add_survey(Database& database, const Survey& survey) {
  database.write([&](Connection& connection) {
    Query(connection, "INSERT INTO surveys (source, taken_at, needs_confirmation) VALUES (?, ?, ?)")
        .with(survey.source, survey.taken_at, survey.needs_confirmation)
        .run();
    const std::int64_t id = connection.last_inserted_row();
    Query add(connection, "INSERT INTO observations VALUES (?, ?, ?, ?, ?, ?)");
    for (const auto& [experiment, bytes, seconds] : survey.observations) {
      add.with(id, experiment.kind, joined(experiment.nodes), bytes, seconds.value, seconds.uncertainty)
          .run();
    }
  });
}

Survey load_survey(Database& database, std::int64_t id) {
  Survey survey;
  database.read([&](Connection& connection) {
    Query(connection, "SELECT source, taken_at, needs_confirmation FROM surveys WHERE survey = ?")
        .with(id)
        .next(survey.source, survey.taken_at, survey.needs_confirmation);
    Query rows(connection,
               "SELECT kind, nodes, bytes, seconds, uncertainty FROM observations WHERE survey = ?");
    rows.with(id);
    std::string nodes;
    for (Observation row;
         rows.next(row.experiment.kind, nodes, row.bytes, row.seconds.value, row.seconds.uncertainty);) {
      row.experiment.nodes = split(nodes);
      survey.observations.push_back(row);
    }
  });
  return survey;
}

std::vector<NetworkEvent> load_network_events(Database& database, EventPosition after) {
  std::vector<NetworkEvent> events;
  database.read([&](Connection& connection) {
    Query rows(connection, R"sql(
      SELECT survey, 0, NULL, taken_at FROM surveys WHERE survey > ?
      UNION ALL SELECT last_survey, reset, node, reset_at FROM node_resets WHERE reset > ?
      ORDER BY 1, 2)sql");
    rows.with(after.survey, after.reset);
    EventPosition own;
    for (NetworkEvent event; rows.next(own.survey, own.reset, event.reset_name, event.time);) {
      event.position = after = {std::max(after.survey, own.survey), std::max(after.reset, own.reset)};
      events.push_back(event);
    }
  });
  return events;
}

void add_timings(Database& database, const std::vector<Timing>& timings, UnixTime taken_at) {
  database.write([&](Connection& connection) {
    // A job's timing never takes the place of a probed or imported one.
    Query add(
        connection,
        "INSERT INTO timings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (library, collective, "
        "algorithm, segment_bytes, nodes, tasks_per_node, bytes, node_names) DO UPDATE SET "
        "(seconds, taken_at, uncertainty_seconds, is_from_job) = (excluded.seconds, excluded.taken_at, "
        "excluded.uncertainty_seconds, excluded.is_from_job) WHERE is_from_job OR NOT excluded.is_from_job");
    for (const Timing& timing : timings) {
      add.with(timing.library, timing.collective, timing.algorithm, timing.segment_bytes, timing.nodes,
               timing.tasks_per_node, timing.bytes, joined(timing.node_names), timing.seconds, taken_at,
               timing.uncertainty_seconds, timing.is_from_job)
          .run();
    }
    // Every fit prices them all, so only the jobs' newest are kept.
    constexpr int max_timings_from_jobs = 2000;
    Query(connection,
          "DELETE FROM timings WHERE is_from_job AND taken_at < (SELECT taken_at FROM timings WHERE "
          "is_from_job "
          "ORDER BY taken_at DESC LIMIT 1 OFFSET ?)")
        .with(max_timings_from_jobs - 1)
        .run();
  });
}

std::vector<Timing> load_timings(Database& database) {
  std::vector<Timing> timings;
  database.read([&](Connection& connection) {
    Query rows(connection,
               "SELECT library, collective, algorithm, segment_bytes, nodes, tasks_per_node, bytes, "
               "node_names, seconds, "
               "taken_at, uncertainty_seconds, is_from_job FROM timings ORDER BY taken_at");
    const std::map<std::string, UnixTime> resets = load_resets(database);
    std::string names;
    UnixTime taken_at = 0;
    for (Timing row; rows.next(row.library, row.collective, row.algorithm, row.segment_bytes, row.nodes,
                               row.tasks_per_node, row.bytes, names, row.seconds, taken_at,
                               row.uncertainty_seconds, row.is_from_job);) {
      row.node_names = split(names);
      if (!predates_reset(row.node_names, taken_at, resets)) timings.push_back(row);
    }
  });
  return timings;
}

void reset_parts(Database& database, const std::vector<std::string>& names, UnixTime now) {
  database.write([&](Connection& connection) {
    Query reset(connection,
                "INSERT INTO node_resets (node, reset_at, last_survey) "
                "SELECT ?, ?, coalesce(max(survey), 0) FROM surveys");
    for (const std::string& name : names) reset.with(name, now).run();
  });
}

std::map<std::string, UnixTime> load_resets(Database& database) {
  std::map<std::string, UnixTime> resets;
  database.read([&](Connection& connection) {
    Query rows(connection, "SELECT node, reset_at FROM node_resets ORDER BY reset");
    for (std::string name; rows.next(name);) rows.read(resets[name]);
  });
  return resets;
}

}  // namespace sadvise::db
