#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/core/estimate.hpp"

// Output for people. Whatever goes through here is made safe for a terminal.

namespace sadvise {

/// How tables are printed.
struct TableStyle {
  bool no_header = false;
  /// sacct's -P, and its -p, which also ends each row with a bar.
  bool parsable = false;
  bool parsable_with_end = false;
  bool csv = false;
  /// Numbers stand without their units, which are in the headings.
  bool raw = false;

  /// A script reads the table, and wants no remark or second table beside it.
  bool wants_only_rows() const { return no_header || !is_aligned(); }
  /// Columns are padded with blanks, and not separated by bars or commas.
  bool is_aligned() const { return !parsable && !parsable_with_end && !csv; }
};

using Row = std::vector<std::string>;

/// Standard output, for as long as one command runs. The functions below follow its style.
///
/// As CSV, all that is printed becomes one table, which is written at the end; see CsvDocument. With `raw`,
/// figures are not scaled or rounded to three digits: 24.6 ms is "0.0246123 s".
class CommandOutput {
 public:
  explicit CommandOutput(const TableStyle& style);
  ~CommandOutput();
  CommandOutput(const CommandOutput&) = delete;
  CommandOutput& operator=(const CommandOutput&) = delete;
};

/// Aligned, or as CSV or with bars between if the style asks for that. Nothing is ever cut short.
///
/// A heading that starts with '>' aligns its column to the right. If the cells have a unit, the heading ends
/// with it in braces, which only the style `raw` shows:
///   "Elapsed{s}", "From{B}", "Gain{x}", "Share{%}"   one column, "Elapsed/s"
///   "Predicted{s, error}"                            two, for "24.6 ms ± 3%"
///   "Slowdown{x, interval}", "Sigma{, interval}"     three, for "1.25x (1.20 to 1.31)"
void print_table(const TableStyle& style, Row headings, std::vector<Row> rows);

/// For a table whose units differ by row: the label ends with a unit as a heading does.
Row labelled_row(const TableStyle& style, const std::string& label, Row figures);

void print_line(const std::string& text);
/// "Label:      text". An empty label continues the last, and an indented one is a part of it. If the text is
/// one figure, the label may end with its unit as a heading does.
void print_field(const std::string& label, const std::string& text);

std::string quoted_for_shell(const std::string& text);

/// Stands for whatever is not known.
inline const std::string no_value = "-";

/// Three figures and a fitting unit: "24.6 ms".
std::string as_duration(std::optional<double> seconds);
/// "24.6 ms ± 3%"
std::string as_duration(double seconds, double uncertainty_seconds);
std::string as_size(std::uint64_t bytes);
/// Three figures or the whole number, with no exponent.
std::string as_number(std::optional<double> value);
/// "1.25x"
std::string as_factor(std::optional<double> factor);
/// Local time, as sacct prints it.
std::string as_time(std::optional<UnixTime> time);
/// "3 h"
std::string as_age(std::optional<UnixTime> time);

}  // namespace sadvise
