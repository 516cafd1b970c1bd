#include "advisor/formats/measurements/traffic_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "advisor/formats/text/csv.hpp"
#include "models/core/plural.hpp"

namespace sadvise {
namespace {

/// An exabyte. Sums of such entries stay finite.
constexpr double max_pair_bytes = 1e18;

bool is_title(const CsvRow& row) {
  return std::ranges::none_of(row.cells, [](std::string cell) {
    std::ranges::replace(cell, ',', '.');
    return parse_number(cell).has_value();
  });
}

/// Counts separators, so that a table past the limit is refused before it is split into cells.
void check_size(const TextFile& file) {
  const auto cells = std::ranges::count_if(
      file.content, [](char each) { return each == ',' || each == ';' || each == '\t' || each == '|'; });
  const std::size_t with_margins = max_traffic_ranks + 8;
  if (static_cast<std::size_t>(cells) > 2 * with_margins * with_margins)
    throw Error(
        fmt::format("cannot read {}: it is larger than the limit of {} ranks", file.name, max_traffic_ranks));
}

}  // namespace

TrafficMatrix read_traffic(const TextFile& file) {
  check_size(file);
  std::vector<CsvRow> rows = read_csv_rows(file);
  rows.erase(rows.begin(), std::ranges::find_if_not(rows, is_title));
  if (rows.empty())
    throw Error(fmt::format(
        "cannot read {}: it has no rows of numbers separated by commas, semicolons or tabs", file.name));
  if (rows.size() > max_traffic_ranks)
    throw Error(fmt::format("cannot read {}: its {} rows are past the limit of {} ranks", file.name,
                            rows.size(), max_traffic_ranks));

  TrafficMatrix matrix{static_cast<Rank>(rows.size())};
  for (Rank from = 0; from < matrix.ranks; ++from) {
    const CsvRow& row = rows[from];
    if (row.cells.size() != rows.size()) {
      throw error_at(file, row.line,
                     fmt::format("the row has {}, but there {} {}; a traffic matrix is square, "
                                 "ranks by ranks, with no header",
                                 quantity(row.cells.size(), "column"), rows.size() == 1 ? "is" : "are",
                                 quantity(rows.size(), "row")));
    }
    for (Rank to = 0; to < matrix.ranks; ++to) {
      const double bytes = number_in(file, row, to, "the byte count");
      if (bytes < 0 || bytes > max_pair_bytes)
        throw error_at(file, row.line,
                       fmt::format("the byte count {} in column {} is {}", row.cells[to], to + 1,
                                   bytes < 0 ? "negative" : "too large"));
      if (bytes > 0 && from != to) matrix.transfers.push_back({from, to, bytes});
    }
  }
  return matrix;
}

}  // namespace sadvise
