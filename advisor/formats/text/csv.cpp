#include "advisor/formats/text/csv.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace sadvise {
namespace {

/// In order of preference. The comma is last, since files with another separator may use it as the decimal
/// mark.
constexpr std::string_view cell_separators = "\t;|,";

/// Counts separators, so that a table past the limits is refused before it is split into cells. A shorter row
/// is going to be filled up to `least_columns`.
std::vector<Line> lines_of_table(const TextFile& file, std::size_t least_columns = 1) {
  constexpr std::size_t max_columns = 10'000;
  constexpr std::size_t max_cells = 10'000'000;
  std::vector<Line> lines = lines_of(file);
  std::size_t cells = 0;
  for (const Line& line : lines) {
    std::size_t columns = line.text.empty() ? 0 : least_columns;
    for (const char separator : cell_separators)
      columns = std::max<std::size_t>(columns, 1 + std::ranges::count(line.text, separator));
    if (columns > max_columns)
      throw error_at(file, line.number, fmt::format("the line has over {} columns", max_columns));
    if ((cells += columns) > max_cells)
      throw Error(fmt::format("cannot read {}: it is over the limit of {} cells", file.name, max_cells));
  }
  return lines;
}

/// 12.500 and 12,500: one to three digits, a mark, and three more.
bool may_be_thousands(std::string_view number, std::size_t mark) {
  return mark >= 1 && mark <= 3 && number.size() - mark == 4 && !number.starts_with('0') &&
         parse_count(number.substr(mark + 1));
}

/// Whether the point in 12.500 could be a thousands mark. It could where numbers have decimal commas. And
/// such countries' spreadsheets separate cells by semicolons or tabs, so those files must show that it is
/// not.
bool may_group_by_points(const std::vector<CsvRow>& rows, char separator) {
  bool shows_decimal_points = separator == ',' || separator == '|';
  for (const CsvRow& row : rows) {
    for (const std::string& cell : row.cells) {
      if (cell.find_first_not_of("0123456789,.") != std::string::npos) continue;
      if (contains(cell, ",")) return true;
      const std::size_t point = cell.find('.');
      // Scripts write tabs too, and are taken to group no number if they leave one ungrouped.
      shows_decimal_points =
          shows_decimal_points ||
          (point == std::string::npos ? separator == '\t' && cell.size() > 3
                                      : point == cell.rfind('.') && !may_be_thousands(cell, point));
    }
  }
  return !shows_decimal_points;
}

bool is_content(const Line& line) {
  const std::string_view text = trimmed(line.text);
  return !text.empty() && !text.starts_with('#');
}

/// If `rest` starts with a cell in quotes, takes that off it, up to the separator.
std::optional<std::string> take_quoted_cell(std::string_view& rest, char separator) {
  std::size_t at = rest.find_first_not_of(' ');
  if (at == std::string_view::npos || rest[at] != '"') return std::nullopt;
  std::string cell;
  for (++at; at < rest.size(); ++at) {
    if (rest[at] == '"' && !rest.substr(++at).starts_with('"')) {
      const std::size_t end = std::min(rest.find_first_not_of(' ', at), rest.size());
      if (end < rest.size() && rest[end] != separator) break;
      rest.remove_prefix(end);
      return cell;
    }
    cell += rest[at];
  }
  return std::nullopt;
}

CsvRow split_row(const Line& line, char separator) {
  CsvRow row{line.number, split_cells(line.text, separator)};
  row.width = row.cells.size();
  while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
  row.cells.shrink_to_fit();
  return row;
}

/// It ends with the first row that has over `max_cells`.
std::vector<CsvRow> split_rows(const std::vector<Line>& lines, std::size_t first, char separator,
                               std::size_t max_cells = SIZE_MAX) {
  std::vector<CsvRow> rows;
  for (std::size_t index = first; index < lines.size(); ++index) {
    if (!rows.empty() && rows.back().cells.size() > max_cells) break;
    if (!is_content(lines[index])) continue;
    CsvRow row = split_row(lines[index], separator);
    if (!row.cells.empty()) rows.push_back(std::move(row));
  }
  const bool is_doubtful = may_group_by_points(rows, separator);
  for (CsvRow& row : rows) row.may_group_by_points = is_doubtful;
  return rows;
}

struct Header {
  std::size_t line = 0;
  char separator = ',';
  std::vector<std::string> names;
  std::vector<std::string> missing;
};

Header as_header(const Line& line, char separator, const std::vector<std::string>& columns) {
  Header header{line.number, separator};
  for (const std::string& cell : split_row(line, separator).cells) {
    std::string& name = header.names.emplace_back(lower_case(cell));
    std::ranges::replace_if(
        name, [](char character) { return character == ' ' || character == '-'; }, '_');
  }
  for (const std::string& column : columns) {
    if (std::ranges::count(header.names, column) == 0) header.missing.push_back(column);
  }
  return header;
}

Header find_header(const TextFile& file, const std::vector<Line>& lines,
                   const std::vector<std::string>& columns) {
  constexpr std::size_t max_title_lines = 100;
  constexpr std::size_t max_header_bytes = std::size_t{256} << 10U;
  Header best{.line = 1, .missing = columns};
  for (std::size_t index = 0; index < std::min(lines.size(), max_title_lines); ++index) {
    if (lines[index].text.size() > max_header_bytes) continue;
    for (const char separator : cell_separators) {
      Header header = as_header(lines[index], separator, columns);
      if (header.missing.size() < best.missing.size()) best = std::move(header);
    }
  }
  if (!best.missing.empty()) {
    throw error_at(file, best.line,
                   fmt::format("the header lacks {}; it should be {}", fmt::join(best.missing, ", "),
                               fmt::join(columns, ",")));
  }
  for (const std::string& column : columns) {
    if (std::ranges::count(best.names, column) > 1) {
      throw error_at(file, best.line, fmt::format("the header has {} twice", column));
    }
  }
  return best;
}

}  // namespace

std::vector<std::string> split_cells(std::string_view line, char separator) {
  std::vector<std::string> cells;
  for (;; line.remove_prefix(1)) {
    if (const auto quoted = take_quoted_cell(line, separator)) {
      cells.emplace_back(trimmed(*quoted));
    } else {
      const std::string_view plain = line.substr(0, line.find(separator));
      cells.emplace_back(trimmed(plain));
      line.remove_prefix(plain.size());
    }
    if (line.empty()) return cells;
  }
}

void check_table_size(const TextFile& file) { lines_of_table(file); }

void check_table_form(const TextFile& file, const std::vector<std::string>& columns) {
  find_header(file, lines_of_table(file, columns.size()), columns);
}

std::vector<CsvRow> read_csv_rows(const TextFile& file) {
  const std::vector<Line> lines = lines_of_table(file);
  // The separator is taken from the last row, since the first may be a title.
  const auto last = std::find_if(lines.rbegin(), lines.rend(), is_content);
  if (last == lines.rend()) return {};
  const auto* const separator = std::ranges::find_if(cell_separators, [&](char candidate) {
    return trimmed(last->text).find(candidate) != std::string_view::npos;
  });
  return split_rows(lines, 0, separator == cell_separators.end() ? ',' : *separator);
}

std::vector<CsvRow> read_csv_table(const TextFile& file, const std::vector<std::string>& columns) {
  const std::vector<Line> lines = lines_of_table(file, columns.size());
  const Header header = find_header(file, lines, columns);
  std::vector<CsvRow> table;
  for (CsvRow& row : split_rows(lines, header.line, header.separator, header.names.size())) {
    // Files joined end to end repeat their header.
    if (trimmed(lines[row.line - 1].text) == trimmed(lines[header.line - 1].text)) continue;
    if (row.cells.size() > header.names.size()) {
      throw error_at(
          file, row.line,
          fmt::format("the row has {} cells, but the header {}", row.cells.size(), header.names.size()));
    }
    row.cells.resize(header.names.size());
    CsvRow& wanted = table.emplace_back(CsvRow{row.line, {}, row.may_group_by_points});
    for (const std::string& column : columns) {
      wanted.cells.push_back(
          std::move(row.cells[std::ranges::find(header.names, column) - header.names.begin()]));
    }
  }
  return table;
}

double number_in(const TextFile& file, const CsvRow& row, std::size_t cell, std::string_view what) {
  std::string text = row.cells.at(cell);
  const std::size_t mark = text.find_first_of(row.may_group_by_points ? ",." : ",");
  if (mark != std::string::npos) {
    if (may_be_thousands(text, mark)) {
      throw error_at(file, row.line,
                     fmt::format("{} '{}' could be thousands or a fraction; write it with no thousands mark, "
                                 "or another number of decimals",
                                 what, text));
    }
    text[mark] = '.';
  }
  const auto value = parse_number(text);
  if (value) return *value;
  // Such as 1,048,576, or the same with blanks, no-break spaces or apostrophes.
  const bool is_grouped =
      text.size() > 4 && text.find_first_not_of("0123456789,.' \u00A0\u202F") == std::string::npos;
  throw error_at(file, row.line,
                 fmt::format("{} '{}' is not a number{}", what, row.cells[cell],
                             is_grouped ? "; write it with no thousands mark" : ""));
}

}  // namespace sadvise
