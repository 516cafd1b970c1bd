#include "advisor/formats/text/csv_document.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "advisor/formats/text/text.hpp"

namespace sadvise {
namespace {

/// A spreadsheet runs a cell that starts with one of = + - @, unless an apostrophe comes first. Where it is
/// set to split at semicolons, each of those starts a cell too.
std::string without_formulas(std::string_view cell) {
  if (cell == no_value || parse_number(cell.substr(0, cell.size() - (cell.ends_with('%') ? 1 : 0))))
    return std::string(cell);
  std::string text;
  for (std::size_t at = 0; at < cell.size(); ++at) {
    if (at == 0 || cell[at - 1] == ';') {
      const std::size_t start = cell.find_first_not_of(" \"", at);
      if (start != std::string_view::npos && std::strchr("=+-@", cell[start]) != nullptr) text += '\'';
    }
    text += cell[at];
  }
  return text;
}

/// As in RFC 4180.
std::string as_csv_cell(std::string_view text) {
  std::string cell = without_formulas(printable(text));
  if (cell.find_first_of(",;\"") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char letter : cell) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

void print_csv_row(const Row& row, std::size_t columns) {
  std::string line;
  for (std::size_t column = 0; column < columns; ++column) {
    if (column > 0) line += ',';
    if (column < row.size()) line += as_csv_cell(row[column]);
  }
  line += '\n';
  std::fputs(line.c_str(), stdout);
}

}  // namespace

void CsvDocument::add_table(const Row& headings, std::vector<Row> rows) {
  if (headings_.empty()) {
    headings_ = headings;
    rows_ = std::move(rows);
    return;
  }
  std::vector<std::size_t> columns;
  for (const std::string& heading : headings) {
    columns.push_back(std::ranges::find(headings_, heading) - headings_.begin());
    if (columns.back() == headings_.size()) headings_.push_back(heading);
  }
  for (Row& row : rows) {
    Row& joined = rows_.emplace_back(headings_.size());
    for (std::size_t cell = 0; cell < row.size(); ++cell) joined[columns.at(cell)] = std::move(row[cell]);
  }
}

void CsvDocument::add_field(const std::string& label, const std::string& text) {
  if (label.starts_with(' ')) {
    label_ = fmt::format("{}: {}", outer_label_, trimmed(label));
  } else if (!label.empty()) {
    label_ = outer_label_ = label;
  }
  remarks_.push_back({label_, text});
}

void CsvDocument::add_line(const std::string& text) { remarks_.push_back({"", text}); }

void CsvDocument::print() const {
  const bool has_table = !headings_.empty();
  if (has_table) print_rows(headings_, rows_);
  std::vector<Row> fields;
  for (const auto& [label, text] : remarks_) {
    if (has_table && !text.empty()) {
      std::fputs((printable(label.empty() ? text : fmt::format("{}: {}", label, text)) + '\n').c_str(),
                 stderr);
    } else if (!has_table && label_.empty()) {
      std::fputs((printable(text) + '\n').c_str(), stdout);
    } else if (!label.empty() || !text.empty()) {
      fields.push_back({label.empty() ? "Note" : label, std::string(trimmed(text))});
    }
  }
  if (!has_table && !fields.empty()) print_rows({"Field", "Value"}, fields);
}

void CsvDocument::print_rows(const Row& headings, const std::vector<Row>& rows) const {
  if (with_header_) print_csv_row(headings, headings.size());
  for (const Row& row : rows) print_csv_row(row, headings.size());
}

}  // namespace sadvise
