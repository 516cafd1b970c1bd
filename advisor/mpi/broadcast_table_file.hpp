#pragma once

#include <span>
#include <string>

#include "models/schedules/broadcast_rule.hpp"

namespace sadvise {

/// The file that libsadvise-mpi.so reads.
std::string broadcast_table_file(std::span<const BroadcastRule> rules);

}  // namespace sadvise
