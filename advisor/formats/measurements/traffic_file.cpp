#include "advisor/formats/measurements/traffic_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <span>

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

using Labels = std::vector<std::string>;

/// A table without its labels. A list of labels is empty if the file has none on that side.
struct Table {
  std::vector<CsvRow> rows;
  Labels senders;
  Labels receivers;
};

/// The 3 of "3", "3.0", "rank 3" and "V3".
std::optional<std::uint64_t> number_of_label(std::string_view label) {
  if (label.ends_with(".0")) label.remove_suffix(2);
  return parse_count(label.substr(label.find_last_not_of("0123456789") + 1));
}

/// The rank of each label, if their numbers are those from 0 or from 1, in any order.
std::optional<std::vector<Rank>> ranks_of_labels(const Labels& labels) {
  std::vector<std::uint64_t> numbers;
  for (const std::string& label : labels) numbers.push_back(number_of_label(label).value_or(UINT64_MAX));
  const std::uint64_t first = std::ranges::count(numbers, 0) > 0 ? 0 : 1;
  std::vector<bool> is_taken(labels.size());
  std::vector<Rank> ranks;
  for (const std::uint64_t number : numbers) {
    if (number - first >= labels.size() || is_taken[number - first]) return std::nullopt;
    is_taken[number - first] = true;
    ranks.push_back(number - first);
  }
  return ranks;
}

/// A cell that is neither a number nor empty is a label.
bool is_label(const std::string& cell) {
  return cell.find_first_not_of("0123456789,.+-eE' \u00A0\u202F") != std::string::npos;
}

Labels first_cells(std::span<const CsvRow> rows) {
  Labels cells;
  for (const CsvRow& row : rows) cells.push_back(row.cells.front());
  return cells;
}

/// Whether the first row names the columns. Where all of it is numbers, they must count the other rows off.
bool starts_with_labels(const std::vector<CsvRow>& rows) {
  const Labels& top = rows.front().cells;
  const std::size_t below = rows.size() - 1;
  if (below == 0 || (top.size() != below && top.size() != below + 1)) return false;
  const Labels names(top.end() - static_cast<std::ptrdiff_t>(below), top.end());
  if (is_title(rows.front())) return true;
  if (is_label(top.front())) return top.size() > below && rows[1].width > below;
  if (top.size() == below) return ranks_of_labels(names).has_value();
  const Labels side = first_cells(std::span(rows).subspan(1));
  const bool is_same_on_both_sides = std::ranges::is_permutation(names, side);
  return is_same_on_both_sides && (top.front().empty() || (below > 2 && ranks_of_labels(names)));
}

bool is_total(const std::string& label) { return is_one_of(lower_case(label), {"all", "sum", "total"}); }

Table table_in(std::vector<CsvRow> rows) {
  // The last row without a number may name the columns, and those above it are titles.
  auto first = std::ranges::find_if_not(rows, is_title);
  if (first == rows.end()) return {};
  rows.erase(rows.begin(), first == rows.begin() ? first : first - 1);
  if (is_title(rows.front()) &&
      (!starts_with_labels(rows) || starts_with_labels({rows.begin() + 1, rows.end()})))
    rows.erase(rows.begin());

  Table table;
  if (starts_with_labels(rows)) {
    const Labels& top = rows.front().cells;
    table.receivers.assign(top.end() - std::ssize(rows) + 1, top.end());
    rows.erase(rows.begin());
  }
  const Labels side = first_cells(rows);
  const auto has_room_for_label = [&](const CsvRow& row) { return row.width > rows.size(); };
  const bool is_wider =
      std::ranges::any_of(rows, [&](const CsvRow& row) { return row.cells.size() > rows.size(); });
  if (std::ranges::all_of(rows, has_room_for_label) &&
      (std::ranges::all_of(side, is_label) ||
       (is_wider && (!table.receivers.empty() || (rows.size() > 2 && ranks_of_labels(side)))))) {
    table.senders = side;
    for (CsvRow& row : rows) {
      row.cells.erase(row.cells.begin());
      // A pivot table leaves the cells of pairs without traffic empty.
      row.cells.resize(std::max(row.cells.size(), rows.size()));
      std::ranges::replace(row.cells, std::string(), std::string("0"));
    }
  }
  if (!table.senders.empty() && !table.receivers.empty() && is_total(side.back()) &&
      is_total(table.receivers.back())) {
    rows.pop_back();
    table.senders.pop_back();
    table.receivers.pop_back();
    for (CsvRow& row : rows) row.cells.pop_back();
  }
  table.rows = std::move(rows);
  return table;
}

/// The rank of each row or column: by its label's number, or its label's place in `order`, or its own place.
std::vector<Rank> ranks_in(const TextFile& file, const Labels& labels, const Labels& order,
                           std::size_t count) {
  if (const auto by_number = labels.empty() ? std::nullopt : ranks_of_labels(labels)) return *by_number;
  if (!labels.empty() && std::ranges::none_of(labels, is_label)) {
    throw Error(
        fmt::format("cannot read {}: its labels are not the ranks from 0 to {}, each once; give every "
                    "rank a row and a column",
                    file.name, count - 1));
  }
  const bool is_by_name =
      std::set(labels.begin(), labels.end()).size() == count && std::ranges::is_permutation(labels, order);
  std::vector<Rank> ranks(count);
  for (Rank index = 0; index < count; ++index)
    ranks[index] = is_by_name ? std::ranges::find(order, labels[index]) - order.begin() : index;
  return ranks;
}

Table checked_table_in(const TextFile& file) {
  const auto check_rows = [&](std::size_t rows, std::size_t most) {
    if (rows > most)
      throw Error(fmt::format("cannot read {}: its {} rows are past the limit of {} ranks", file.name, rows,
                              max_traffic_ranks));
  };
  check_size(file);
  std::vector<CsvRow> rows = read_csv_rows(file);
  constexpr std::size_t max_titles_and_labels = 100;
  check_rows(rows.size(), max_traffic_ranks + max_titles_and_labels);
  Table table = table_in(std::move(rows));
  check_rows(table.rows.size(), max_traffic_ranks);
  if (table.rows.empty())
    throw Error(fmt::format(
        "cannot read {}: it has no rows of numbers separated by commas, semicolons or tabs", file.name));
  return table;
}

}  // namespace

TrafficMatrix read_traffic(const TextFile& file) {
  const auto [rows, senders, receivers] = checked_table_in(file);
  const std::vector<Rank> from = ranks_in(file, senders, senders, rows.size());
  const std::vector<Rank> to = ranks_in(file, receivers, senders, rows.size());
  TrafficMatrix matrix{static_cast<Rank>(rows.size())};
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const CsvRow& row = rows[index];
    if (row.cells.size() != rows.size()) {
      throw error_at(
          file, row.line,
          fmt::format("the row has {}, but there {} {}; a traffic matrix is square, ranks by ranks, "
                      "besides any labels above it and to its left",
                      quantity(row.cells.size(), "column"), rows.size() == 1 ? "is" : "are",
                      quantity(rows.size(), "row")));
    }
    for (std::size_t column = 0; column < rows.size(); ++column) {
      const double bytes = number_in(file, row, column, "the byte count");
      if (bytes < 0 || bytes > max_pair_bytes)
        throw error_at(file, row.line,
                       fmt::format("the byte count {} in column {} is {}", row.cells[column], column + 1,
                                   bytes < 0 ? "negative" : "too large"));
      if (bytes > 0 && from[index] != to[column])
        matrix.transfers.push_back({from[index], to[column], bytes});
    }
  }
  if (!senders.empty() || !receivers.empty())
    std::ranges::sort(matrix.transfers, {},
                      [](const Transfer& each) { return std::pair(each.from, each.to); });
  return matrix;
}

}  // namespace sadvise
