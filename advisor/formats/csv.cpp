#include "advisor/formats/csv.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace sadvise {
namespace {

/// Commas come last: they also serve as decimal marks, in files that separate with something else.
constexpr std::string_view separators = "\t;|,";

bool is_content(const Line& line) {
  const std::string_view text = trimmed(line.text);
  return !text.empty() && !text.starts_with('#');
}

CsvRow split_row(const Line& line, char separator) {
  CsvRow row{.line = line.number, .decimal_comma = separator != ','};
  std::string cell;
  bool quoted = false;
  const std::string_view text = line.text;
  for (std::size_t at = 0; at <= text.size(); ++at) {
    if (at == text.size() || (text[at] == separator && !quoted)) {
      row.cells.emplace_back(trimmed(cell));
      cell.clear();
    } else if (text[at] != '"') {
      cell += text[at];
    } else if (quoted && text.substr(at + 1).starts_with('"')) {
      cell += text[++at];
    } else {
      quoted = !quoted;
    }
  }
  while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
  return row;
}

std::vector<CsvRow> split_rows(const std::vector<Line>& lines, std::size_t first, char separator) {
  std::vector<CsvRow> rows;
  for (std::size_t index = first; index < lines.size(); ++index) {
    if (!is_content(lines[index])) continue;
    CsvRow row = split_row(lines[index], separator);
    if (!row.cells.empty()) rows.push_back(std::move(row));
  }
  const bool has_decimal_commas = separator != ',' && std::ranges::any_of(rows, [](const CsvRow& row) {
                                    return std::ranges::any_of(row.cells, [](const std::string& cell) {
                                      return cell.find(',') != std::string::npos &&
                                             cell.find_first_not_of("0123456789,.") == std::string::npos;
                                    });
                                  });
  for (CsvRow& row : rows) row.has_decimal_commas = has_decimal_commas;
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
  Header best{.line = 1, .missing = columns};
  for (std::size_t index = 0; index < std::min(lines.size(), max_title_lines); ++index) {
    for (const char separator : separators) {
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

std::vector<CsvRow> read_csv_rows(const TextFile& file) {
  const std::vector<Line> lines = lines_of(file);
  // The last row tells the separator, since the first may be a title.
  const auto last = std::find_if(lines.rbegin(), lines.rend(), is_content);
  if (last == lines.rend()) return {};
  const auto* const separator = std::ranges::find_if(separators, [&](char candidate) {
    return trimmed(last->text).find(candidate) != std::string_view::npos;
  });
  return split_rows(lines, 0, separator == separators.end() ? ',' : *separator);
}

std::vector<CsvRow> read_csv_table(const TextFile& file, const std::vector<std::string>& columns) {
  const std::vector<Line> lines = lines_of(file);
  const Header header = find_header(file, lines, columns);
  std::vector<CsvRow> table;
  for (CsvRow& row : split_rows(lines, header.line, header.separator)) {
    // Files joined end to end repeat their header.
    if (trimmed(lines[row.line - 1].text) == trimmed(lines[header.line - 1].text)) continue;
    if (row.cells.size() > header.names.size()) {
      throw error_at(
          file, row.line,
          fmt::format("the row has {} cells, but the header {}", row.cells.size(), header.names.size()));
    }
    row.cells.resize(header.names.size());
    CsvRow& wanted = table.emplace_back(CsvRow{row.line, {}, row.decimal_comma, row.has_decimal_commas});
    for (const std::string& column : columns) {
      wanted.cells.push_back(
          std::move(row.cells[std::ranges::find(header.names, column) - header.names.begin()]));
    }
  }
  return table;
}

double number_in(const TextFile& file, const CsvRow& row, std::size_t cell, std::string_view what) {
  std::string text = row.cells.at(cell);
  const std::size_t mark = text.find_first_of(row.has_decimal_commas ? ",." : ",");
  if (row.decimal_comma && mark != std::string::npos) {
    if (mark <= 3 && text.size() - mark == 4 && !text.starts_with('0')) {
      throw error_at(file, row.line,
                     fmt::format("{} '{}' could be thousands or a fraction; write it with no thousands mark, "
                                 "or another number of decimals",
                                 what, text));
    }
    text[mark] = '.';
  }
  const auto value = parse_number(text);
  if (!value) throw error_at(file, row.line, fmt::format("{} '{}' is not a number", what, row.cells[cell]));
  return *value;
}

}  // namespace sadvise
