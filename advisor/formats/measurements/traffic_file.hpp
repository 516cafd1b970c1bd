#pragma once

#include "advisor/formats/text/text.hpp"
#include "models/core/traffic.hpp"

namespace sadvise {

inline constexpr Rank max_traffic_ranks = 2048;

/// Reads a square table of bytes sent, with a row for each sender and a column for each receiver. Title lines
/// are skipped, and so is what a rank sends to itself. Labels may stand above the table and to its left, as
/// pandas, R and spreadsheets write them. If they number the ranks, rows and columns may come in any order.
TrafficMatrix read_traffic(const TextFile& file);

}  // namespace sadvise
