#include "advisor/formats/text/table.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <ctime>

#include "advisor/formats/text/text.hpp"

namespace sadvise {
namespace {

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

/// As in RFC 4180, but for its line ends.
void print_csv(const std::vector<Row>& rows) {
  for (Row row : rows) {
    for (std::string& cell : row) {
      cell = without_formulas(printable(cell));
      if (cell.find_first_of(",;\"") != std::string::npos) cell = '"' + replaced(cell, '"', "\"\"") + '"';
    }
    print_line(fmt::format("{}", fmt::join(row, ",")));
  }
}

}  // namespace

void print_table(const TableStyle& style, Row headings, const std::vector<Row>& rows) {
  std::vector<bool> to_right;
  for (std::string& heading : headings) {
    to_right.push_back(heading.starts_with('>'));
    if (to_right.back()) heading.erase(0, 1);
  }
  std::vector<Row> all = rows;
  if (!style.no_header) all.insert(all.begin(), headings);
  if (style.csv) return print_csv(all);
  if (style.parsable || style.parsable_with_end) return print_with_bars(all, style.parsable_with_end);

  // One very long cell, such as a scattered node list, must not push its whole column apart.
  constexpr std::size_t max_aligned_width = 48;
  std::vector<std::size_t> widths(headings.size());
  for (const Row& row : all) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (width_of(row[column]) <= max_aligned_width)
        widths[column] = std::max(widths[column], width_of(row[column]));
    }
  }
  for (const Row& row : all) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::string padding(widths[column] - std::min(widths[column], width_of(row[column])), ' ');
      line.append(to_right[column] ? padding + row[column] : row[column] + padding).append("  ");
    }
    print_line(line.erase(line.find_last_not_of(' ') + 1));
  }
}

void print_line(const std::string& text) { fmt::print("{}\n", printable(text)); }

void print_field(const std::string& label, const std::string& text) {
  print_line(fmt::format("{:<12} {}", label.empty() ? "" : label + ':', text));
}

std::string quoted_for_shell(const std::string& text) { return '\'' + replaced(text, '\'', "'\\''") + '\''; }

std::string as_number(std::optional<double> value) {
  if (!value) return no_value;
  const double size = std::abs(*value);
  return fmt::format("{:.{}f}", *value, size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2);
}

std::string as_duration(std::optional<double> seconds) {
  if (!seconds) return no_value;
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
    if (bytes == 0 || bytes % 1024 != 0) break;
    bytes /= 1024;
    unit = larger;
  }
  return fmt::format("{} {}", bytes, unit);
}

std::string as_factor(std::optional<double> factor) { return factor ? as_number(factor) + 'x' : no_value; }

std::string as_time(std::optional<UnixTime> time) {
  return time ? fmt::format("{:%FT%T}", fmt::localtime(*time)) : no_value;
}

std::string as_age(std::optional<UnixTime> time) {
  if (!time) return no_value;
  const UnixTime seconds = std::max<UnixTime>(std::time(nullptr) - *time, 0);
  if (seconds < 120) return fmt::format("{} s", seconds);
  if (seconds < 7200) return fmt::format("{} min", seconds / 60);
  return seconds < 172800 ? fmt::format("{} h", seconds / 3600) : fmt::format("{} d", seconds / 86400);
}

}  // namespace sadvise
