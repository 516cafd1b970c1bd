#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/network/fit/node_speed_reading.hpp"
#include "models/network/fit/probe_plan.hpp"

// What `sadvise probe` and sadvise-probe say to each other, through srun's standard input and output.

namespace sadvise {

/// A line for each round: "round_trip:n1,n2 one_to_two:n3,n4,n5".
std::string write_probe_plan(const std::vector<ProbeRound>& rounds);
std::vector<ProbeRound> read_probe_plan(std::string_view text);

/// "observed round_trip:n1,n2 BYTES SECONDS UNCERTAINTY"
std::string write_observation(const Observation& observation);
/// Nothing for any other line: MPI libraries and prologs print their own.
std::optional<Observation> read_observation(std::string_view line);

/// "computed n1 OPERATIONS_PER_SECOND BYTES_PER_SECOND"
std::string write_node_speed(const NodeSpeedReading& speed);
std::optional<NodeSpeedReading> read_node_speed(std::string_view line);

/// Printed once for each round of the plan, at about the pace of the work.
inline constexpr std::string_view probe_progress_line = "round done";

}  // namespace sadvise
