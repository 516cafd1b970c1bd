#include "db/fit_queries.hpp"

#include <tuple>

#include "db/connection.hpp"

namespace sadvise::db {
namespace {

// The columns of each table, in order. They serve for writing and for reading.

auto figure_columns(auto& figure) {
  return std::tie(figure.value, figure.uncertainty, figure.source, figure.measured_at);
}

auto host_columns(auto& host) {
  return std::tuple_cat(figure_columns(host.fixed_delay_seconds), figure_columns(host.seconds_per_byte));
}

auto cable_columns(auto& cable) {
  return std::tuple_cat(figure_columns(cable.latency_seconds), figure_columns(cable.seconds_per_byte),
                        std::tie(cable.ceiling));
}

auto standing_columns(auto& standing) {
  auto& shortfall = standing.shortfall;
  return std::tie(standing.last_good_at, standing.since, standing.is_confirmed, standing.is_tentative,
                  shortfall.own, shortfall.usual, shortfall.source, shortfall.rivals, shortfall.rival);
}

auto finding_columns(auto& finding) {
  return std::tie(finding.kind, finding.name, finding.symptom, finding.slowdown, finding.since,
                  finding.cleared_at, finding.probability, finding.evidence, finding.link,
                  finding.last_good_at);
}

void insert_row(Query& query, const auto& columns, const auto&... keys) {
  std::apply([&](const auto&... values) { query.with(keys..., values...).run(); }, columns);
}

void read_columns(Query& query, const auto& columns) {
  std::apply([&](auto&... values) { query.read(values...); }, columns);
}

}  // namespace

void save_fit(Database& database, const std::string& network_digest, EventPosition position,
              const FitState& state) {
  database.write_without_waiting([&](Connection& connection) {
    for (const std::string table : {"network", "hosts", "cables", "standings", "dead_pairs", "past_findings"})
      connection.exec("DELETE FROM fitted_" + table);
    Query(connection, "INSERT INTO fitted_network VALUES (?, ?, ?)")
        .with(network_digest, position.survey, position.reset)
        .run();
    Query add_host(connection, "INSERT INTO fitted_hosts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)");
    for (NodeId id = 0; id < state.hosts.size(); ++id)
      insert_row(add_host, host_columns(state.hosts[id]), id);

    Query add_cable(connection, "INSERT INTO fitted_cables VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
    Query add_standing(connection, "INSERT INTO fitted_standings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
    for (CableId id = 0; id < state.cables.size(); ++id) {
      insert_row(add_cable, cable_columns(state.cables[id]), id);
      for (const Aspect aspect : all_aspects) {
        const Standing& standing = state.cables[id].in(aspect);
        if (standing.last_good_at || standing.since)
          insert_row(add_standing, standing_columns(standing), id, aspect);
      }
    }
    Query add_pair(connection, "INSERT INTO fitted_dead_pairs VALUES (?, ?, ?)");
    for (const auto& [pair, since] : state.dead_pairs) add_pair.with(pair.first, pair.second, since).run();
    Query add_finding(connection, "INSERT INTO fitted_past_findings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
    for (const Finding& finding : state.past_findings) insert_row(add_finding, finding_columns(finding));
  });
}

std::optional<StoredFit> load_fit(Database& database, const std::string& network_digest) {
  std::optional<StoredFit> stored;
  database.read([&](Connection& connection) {
    // While this statement is open, the others see the same state of the file.
    Query head(connection, "SELECT last_survey, last_reset FROM fitted_network WHERE network_digest = ?");
    EventPosition position;
    if (!head.with(network_digest).next(position.survey, position.reset)) return;
    FitState& state = stored.emplace(StoredFit{position}).state;

    std::uint32_t id = 0;
    Query hosts(connection, "SELECT * FROM fitted_hosts ORDER BY node");
    while (hosts.next(id)) read_columns(hosts, host_columns(state.hosts.emplace_back()));
    Query cables(connection, "SELECT * FROM fitted_cables ORDER BY cable");
    while (cables.next(id)) read_columns(cables, cable_columns(state.cables.emplace_back()));
    Query standings(connection, "SELECT * FROM fitted_standings");
    for (Aspect aspect{}; standings.next(id, aspect);)
      read_columns(standings, standing_columns(state.cables.at(id).in(aspect)));
    Query pairs(connection, "SELECT * FROM fitted_dead_pairs");
    for (NodePair pair; pairs.next(pair.first, pair.second);) pairs.read(state.dead_pairs[pair]);
    Query findings(connection, "SELECT * FROM fitted_past_findings ORDER BY rowid");
    while (findings.next()) read_columns(findings, finding_columns(state.past_findings.emplace_back()));
  });
  return stored;
}

}  // namespace sadvise::db
