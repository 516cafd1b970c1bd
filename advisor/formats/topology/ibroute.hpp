#pragma once

#include <vector>

#include "advisor/formats/text/text.hpp"
#include "models/network/routing/forwarding_table.hpp"

namespace sadvise {

/// Whether that line starts a forwarding table.
bool is_ibroute_heading(std::string_view line);

/// A file without any is an Error.
void check_has_forwarding_tables(const TextFile& file);

/// Reads the unicast tables that `ibroute` and `dump_fts` print, with or without -n, and those of OpenSM's
/// opensm-lfts.dump. A table that is cut short is an Error.
std::vector<ForwardingTable> read_ibroute(const TextFile& file);

}  // namespace sadvise
