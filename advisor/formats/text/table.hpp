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

  /// A script reads the table, and wants no remark or second table beside it.
  bool wants_only_rows() const { return no_header || !is_aligned(); }
  /// Columns are padded with blanks, and not separated by bars or commas.
  bool is_aligned() const { return !parsable && !parsable_with_end && !csv; }
};

using Row = std::vector<std::string>;

/// Aligned, or as CSV or with bars between if the style asks for that. A heading that starts with '>'
/// aligns its column to the right. Nothing is ever cut short.
void print_table(const TableStyle& style, Row headings, const std::vector<Row>& rows);

void print_line(const std::string& text);
/// "Label:      text"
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
