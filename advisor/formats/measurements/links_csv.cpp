#include "advisor/formats/measurements/links_csv.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>

#include "advisor/formats/measurements/pair_readings.hpp"
#include "advisor/formats/text/csv.hpp"

namespace sadvise {
namespace {

std::vector<std::string> link_columns() { return {"source", "destination", "latency_us", "bandwidth_mb_s"}; }

/// Nothing for 0, and for a cell that says that there is no result.
std::optional<double> figure_in(const TextFile& file, const CsvRow& row, std::size_t cell,
                                std::string_view column, int max_exponent) {
  if (means_no_result(row.cells[cell])) return std::nullopt;
  const double figure = number_in(file, row, cell, column);
  if (figure < 0 || figure > std::pow(10, max_exponent))
    throw error_at(file, row.line, fmt::format("{} must be from 0 to 10^{}", column, max_exponent));
  // Less than a nanosecond, or than a kilobyte a second, is a way to write 0.
  return figure >= 1e-3 ? std::optional(figure) : std::nullopt;
}

bool is_blank(const PairReading& reading) { return !reading.latency_us && !reading.bandwidth_mb_s; }

/// With the names that the topology has for the nodes.
PairReading reading_in(const TextFile& file, const CsvRow& row, const Network& network) {
  if (row.cells[0].empty() || row.cells[1].empty())
    throw error_at(file, row.line, "the row lacks a node's name");
  std::vector<std::string> names;
  try {
    const std::vector<NodeId> nodes = network.cluster.ids_of({row.cells[0], row.cells[1]});
    network.route(nodes[0], nodes[1]);
    names = network.cluster.names_of(nodes);
  } catch (const Error& error) {
    throw error_at(file, row.line, error.what());
  }
  return {names[0], names[1], figure_in(file, row, 2, "latency_us", 7),
          figure_in(file, row, 3, "bandwidth_mb_s", 9)};
}

/// The end of a file that was cut short must not pass for a dead pair.
bool ends_within(const TextFile& file, const CsvRow& row) {
  return row.cells[3].empty() && std::isalnum(static_cast<unsigned char>(file.content.back())) != 0 &&
         row.line == lines_of(file).back().number;
}

/// A table that was made from a triangular matrix has a blank row for the way back of each pair.
void drop_untried_ways_back(std::vector<PairReading>& readings) {
  const auto blanks = static_cast<std::size_t>(std::ranges::count_if(readings, is_blank));
  if (blanks < 3 || 3 * blanks < readings.size()) return;
  std::set<std::pair<std::string, std::string>> measured;
  for (const PairReading& each : readings) {
    if (!is_blank(each)) measured.emplace(each.source, each.destination);
  }
  const auto has_way_back = [&](const PairReading& each) {
    return measured.contains({each.destination, each.source});
  };
  if (std::ranges::any_of(readings,
                          [&](const PairReading& each) { return !is_blank(each) && has_way_back(each); }))
    return;
  std::erase_if(readings, [&](const PairReading& each) { return is_blank(each) && has_way_back(each); });
}

/// Where bandwidths were measured, a pair that has none is dead, whatever its latency says.
void mark_pairs_without_bandwidth(std::vector<PairReading>& readings) {
  const auto has_only_latency = [](const PairReading& each) {
    return each.latency_us && !each.bandwidth_mb_s;
  };
  const auto has_bandwidth = [](const PairReading& each) { return each.bandwidth_mb_s.has_value(); };
  if (std::ranges::count_if(readings, has_only_latency) > 3 * std::ranges::count_if(readings, has_bandwidth))
    return;
  // Its latency and its bandwidth may stand in two rows.
  std::set<std::pair<std::string, std::string>> dead;
  for (const PairReading& each : readings) {
    if (has_only_latency(each)) dead.emplace(each.source, each.destination);
  }
  if (dead.empty()) return;
  for (const PairReading& each : readings) {
    if (has_bandwidth(each)) dead.erase({each.source, each.destination});
  }
  for (PairReading& each : readings) {
    if (dead.contains({each.source, each.destination})) each.latency_us.reset();
  }
}

}  // namespace

void check_links_table(const TextFile& file) { check_table_form(file, link_columns()); }

std::vector<Observation> read_links(const TextFile& file, const Network& network) {
  std::vector<PairReading> readings;
  const std::vector<CsvRow> rows = read_csv_table(file, link_columns());
  if (!rows.empty() && ends_within(file, rows.back()))
    throw error_at(file, rows.back().line, "the file ends within the row");
  for (const CsvRow& row : rows) {
    PairReading reading = reading_in(file, row, network);
    if (reading.source == reading.destination) {
      if (!reading.bandwidth_mb_s) continue;  // a matrix's diagonal
      throw error_at(file, row.line, fmt::format("{} is paired with itself", reading.source));
    }
    readings.push_back(std::move(reading));
  }
  if (readings.empty()) throw error_at(file, 1, "there is no row below the header");
  drop_untried_ways_back(readings);
  mark_pairs_without_bandwidth(readings);
  return observations_of(std::move(readings));
}

}  // namespace sadvise
