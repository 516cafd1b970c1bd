#include "advisor/mpi/timings_file.hpp"

#include <fmt/core.h>

#include <cmath>
#include <map>
#include <tuple>

#include "advisor/formats/text/csv.hpp"
#include "advisor/mpi/libraries.hpp"
#include "advisor/mpi/preload_algorithms.hpp"

namespace sadvise {
namespace {

enum Column : std::size_t { collective, algorithm, nodes, tasks_per_node, bytes, seconds, segment_bytes };
constexpr std::array column_names{"collective", "algorithm", "nodes",        "tasks_per_node",
                                  "bytes",      "seconds",   "segment_bytes"};

constexpr double max_timed_ranks = max_collective_ranks;
constexpr double max_timed_bytes = std::uint64_t{1} << 50U;
constexpr double max_segment_bytes = 1U << 30U;

std::uint64_t count_in(const TextFile& file, const CsvRow& row, Column column, double least, double most) {
  const double value = number_in(file, row, column, column_names.at(column));
  if (value < least || value > most || value != std::floor(value)) {
    throw error_at(file, row.line,
                   fmt::format("{} must be a whole number from {:.0f} to {:.0f}, not '{}'",
                               column_names.at(column), least, most, row.cells[column]));
  }
  return static_cast<std::uint64_t>(value);
}

Timing timing_of(const TextFile& file, const CsvRow& row, const LibraryName& library) {
  Timing timing{.library = library, .algorithm = lower_case(row.cells[algorithm])};
  bool segments = false;
  try {
    timing.collective = parse_named<Collective>(lower_case(row.cells[collective]));
    if (timing.algorithm != default_algorithm) {
      const Algorithm& named = parse_any_algorithm(mpi_library(library), timing.collective, timing.algorithm);
      timing.algorithm = named.name;
      segments = named.segments;
    }
  } catch (const Error& error) {
    throw error_at(file, row.line, error.what());
  }
  timing.nodes = count_in(file, row, nodes, 1, max_timed_ranks);
  timing.tasks_per_node = count_in(file, row, tasks_per_node, timing.nodes == 1 ? 2 : 1,
                                   std::floor(max_timed_ranks / timing.nodes));
  timing.bytes = count_in(file, row, bytes, 0, max_timed_bytes);
  if (timing.collective == Collective::barrier) timing.bytes = 0;
  timing.seconds = number_in(file, row, seconds, column_names[seconds]);
  if (timing.seconds <= 0)
    throw error_at(file, row.line, fmt::format("seconds must be above 0, not '{}'", row.cells[seconds]));
  if (row.cells.size() > segment_bytes && !row.cells[segment_bytes].empty())
    timing.segment_bytes = count_in(file, row, segment_bytes, 0, max_segment_bytes);
  if (timing.segment_bytes > 0 && !segments)
    throw error_at(file, row.line, fmt::format("{} has no segment size", timing.algorithm));
  return timing;
}

}  // namespace

void check_timings_table(const TextFile& file) {
  check_table_form(file, {column_names.begin(), column_names.end() - 1});
}

std::vector<Timing> read_timings(const TextFile& file, const LibraryName& library) {
  std::vector<std::string> columns(column_names.begin(), column_names.end());
  if (lower_case(file.content).find(columns.back()) == std::string::npos) columns.pop_back();

  std::vector<Timing> timings;
  std::map<std::tuple<Collective, std::string, std::uint32_t, std::uint32_t, std::uint64_t, std::uint32_t>,
           std::size_t>
      line_of_case;
  for (const CsvRow& row : read_csv_table(file, columns)) {
    const Timing& timing = timings.emplace_back(timing_of(file, row, library));
    const auto [first, is_new] =
        line_of_case.try_emplace({timing.collective, timing.algorithm, timing.nodes, timing.tasks_per_node,
                                  timing.bytes, timing.segment_bytes},
                                 row.line);
    if (!is_new)
      throw error_at(file, row.line, fmt::format("this row repeats the case of line {}", first->second));
  }
  if (timings.empty()) throw Error(fmt::format("{}: there are no timings below the header", file.name));
  return timings;
}

}  // namespace sadvise
