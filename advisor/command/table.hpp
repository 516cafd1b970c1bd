#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "advisor/command/session.hpp"
#include "models/core/estimate.hpp"

// Output for people. Whatever goes through here is made safe for a terminal.

namespace sadvise::command {

using Row = std::vector<std::string>;

/// Aligned, or as CSV or with bars between if the session asks for that. A heading that starts with '>'
/// aligns its column to the right. Nothing is ever cut short.
void print_table(const Session& session, Row headings, const std::vector<Row>& rows);

void print_line(const std::string& text);
/// "Label:      text"
void print_field(const std::string& label, const std::string& text);

std::string quoted_for_shell(const std::string& text);

/// Stands for whatever is not known.
inline const std::string unknown = "-";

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

}  // namespace sadvise::command
