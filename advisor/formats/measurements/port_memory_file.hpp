#pragma once

#include <string>
#include <vector>

#include "models/core/text_file.hpp"
#include "models/network/ports/port_health.hpp"

// The file in which `node check` keeps what it has seen of the node's ports. A line "boot ID" is followed,
// for each port, by a line "port", its lines "total" and its lines "growth".

namespace sadvise {

std::string write_port_memories(const std::vector<PortMemory>& memories, const std::string& boot_id);

/// Nothing if the file is from another boot, since hardware is changed between boots. A damaged file is an
/// Error.
std::vector<PortMemory> read_port_memories(const TextFile& file, const std::string& boot_id);

}  // namespace sadvise
