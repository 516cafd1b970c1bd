#include "advisor/formats/text/table.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ctime>

#include "advisor/formats/text/csv_document.hpp"
#include "advisor/formats/text/headings.hpp"
#include "advisor/formats/text/text.hpp"

namespace sadvise {
namespace {

/// What the living CommandOutput has set.
TableStyle output_style;
std::optional<CsvDocument> csv_output;

/// In characters, for UTF-8.
std::size_t width_of(const std::string& text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0U) != 0x80; });
}

std::string replaced(const std::string& text, char letter, std::string_view replacement) {
  std::string result;
  for (const char& each : text) result += each == letter ? replacement : std::string_view(&each, 1);
  return result;
}

void print_with_bars(const std::vector<Row>& rows, bool with_end) {
  for (Row row : rows) {
    for (std::string& cell : row) std::ranges::replace(cell, '|', '?');
    print_line(fmt::format("{}{}", fmt::join(row, "|"), with_end ? "|" : ""));
  }
}

void print_aligned(const std::vector<Heading>& columns, const std::vector<Row>& rows) {
  // One very long cell, such as a scattered node list, must not push its whole column apart.
  constexpr std::size_t max_aligned_width = 48;
  std::vector<std::size_t> widths(columns.size());
  for (const Row& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (width_of(row[column]) <= max_aligned_width)
        widths[column] = std::max(widths[column], width_of(row[column]));
    }
  }
  for (const Row& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::string padding(widths[column] - std::min(widths[column], width_of(row[column])), ' ');
      line.append(columns[column].is_to_right() ? padding + row[column] : row[column] + padding).append("  ");
    }
    print_line(line.erase(line.find_last_not_of(' ') + 1));
  }
}

/// A spreadsheet takes an empty cell for a missing number, but in columns of blanks it would be lost.
std::string missing_number(const TableStyle& style) { return style.is_aligned() ? no_value : ""; }

void move_units_to_headings(const TableStyle& style, std::vector<Heading>& columns, std::vector<Row>& rows) {
  for (Row& row : rows) {
    Row raw;
    for (std::size_t column = 0; column < row.size(); ++column)
      std::ranges::move(columns[column].raw_cells(row[column], missing_number(style)),
                        std::back_inserter(raw));
    row = std::move(raw);
  }
  std::vector<Heading> raw;
  for (const Heading& column : columns) {
    for (const std::string& name : column.raw_names())
      raw.emplace_back(column.holds_numbers() ? '>' + name : name);
  }
  columns = std::move(raw);
}

}  // namespace

CommandOutput::CommandOutput(const TableStyle& style) {
  output_style = style;
  if (style.csv) csv_output.emplace(!style.no_header);
}

CommandOutput::~CommandOutput() {
  if (csv_output) csv_output->print();
  csv_output.reset();
  output_style = {};
}

void print_table(const TableStyle& style, Row headings, std::vector<Row> rows) {
  std::vector<Heading> columns(headings.begin(), headings.end());
  if (style.raw) move_units_to_headings(style, columns, rows);
  headings.clear();
  for (const Heading& column : columns) headings.push_back(column.name());
  if (csv_output) return csv_output->add_table(headings, std::move(rows));
  if (style.csv) {
    CsvDocument alone(!style.no_header);
    alone.add_table(headings, std::move(rows));
    return alone.print();
  }
  if (!style.no_header) rows.insert(rows.begin(), headings);
  style.is_aligned() ? print_aligned(columns, rows) : print_with_bars(rows, style.parsable_with_end);
}

Row labelled_row(const TableStyle& style, const std::string& label, Row figures) {
  const Heading heading(label);
  for (std::string& figure : figures) {
    if (style.raw) figure = heading.raw_cells(figure, missing_number(style)).front();
  }
  figures.insert(figures.begin(), style.raw ? heading.raw_names().front() : heading.name());
  return figures;
}

void print_line(const std::string& text) {
  csv_output ? csv_output->add_line(text) : fmt::print("{}\n", printable(text));
}

void print_field(const std::string& label, const std::string& text) {
  const Heading heading(label);
  const Row labels = output_style.raw ? heading.raw_names() : Row{heading.name()};
  const Row texts = output_style.raw ? heading.raw_cells(text, missing_number(output_style)) : Row{text};
  for (std::size_t part = 0; part < labels.size(); ++part) {
    if (csv_output) {
      csv_output->add_field(labels[part], texts[part]);
    } else if (output_style.is_aligned()) {
      print_line(fmt::format("{:<12} {}", label.empty() ? "" : labels[part] + ':', texts[part]));
    } else {
      print_with_bars({{std::string(trimmed(labels[part])), texts[part]}}, output_style.parsable_with_end);
    }
  }
}

std::string quoted_for_shell(const std::string& text) { return '\'' + replaced(text, '\'', "'\\''") + '\''; }

std::string as_number(std::optional<double> value) {
  if (!value) return no_value;
  const double size = std::abs(*value);
  if (output_style.raw && size < 1e5) return fmt::format("{:.6g}", *value);
  return fmt::format("{:.{}f}", *value, size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2);
}

std::string as_duration(std::optional<double> seconds) {
  if (!seconds) return no_value;
  if (output_style.raw) return as_number(seconds) + " s";
  if (*seconds >= 600) {
    const auto whole = std::llround(*seconds);
    return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
  }
  if (*seconds == std::round(*seconds)) return fmt::format("{:.0f} s", *seconds);
  if (*seconds >= 1) return as_number(*seconds) + " s";
  return *seconds >= 1e-3 ? as_number(*seconds * 1e3) + " ms" : as_number(*seconds * 1e6) + " us";
}

std::string as_duration(double seconds, double uncertainty_seconds) {
  return fmt::format("{} ± {:.0f}%", as_duration(seconds),
                     seconds > 0 ? 100 * uncertainty_seconds / seconds : 0);
}

std::string as_size(std::uint64_t bytes) {
  const char* unit = "B";
  for (const char* larger : {"KiB", "MiB", "GiB"}) {
    if (output_style.raw || bytes == 0 || bytes % 1024 != 0) break;
    bytes /= 1024;
    unit = larger;
  }
  return fmt::format("{} {}", bytes, unit);
}

std::string as_factor(std::optional<double> factor) {
  // Beyond these, the two times are of different things, and the digits mean nothing.
  constexpr double most = 1000;
  constexpr double least = 0.01;
  if (factor && !output_style.raw && (*factor >= most || *factor < least))
    return *factor < least ? "<0.01x" : ">1000x";
  return factor ? as_number(factor) + 'x' : no_value;
}

std::string as_time(std::optional<UnixTime> time) {
  return time ? fmt::format("{:%FT%T}", fmt::localtime(*time)) : no_value;
}

std::string as_age(std::optional<UnixTime> time) {
  if (!time) return no_value;
  const UnixTime seconds = std::max<UnixTime>(std::time(nullptr) - *time, 0);
  if (output_style.raw || seconds < 120) return fmt::format("{} s", seconds);
  if (seconds < 7200) return fmt::format("{} min", seconds / 60);
  return seconds < 172800 ? fmt::format("{} h", seconds / 3600) : fmt::format("{} d", seconds / 86400);
}

}  // namespace sadvise
