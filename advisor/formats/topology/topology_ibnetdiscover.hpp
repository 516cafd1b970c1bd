#pragma once

#include "advisor/formats/text/text.hpp"
#include "models/network/graph/topology.hpp"

namespace sadvise {

/// Whether only `ibnetdiscover` would print that line.
bool is_ibnetdiscover_line(std::string_view line);

/// Reads what `ibnetdiscover` prints, in its usual form or with -p. Other lines, such as its log, are
/// skipped.
Topology read_ibnetdiscover(const TextFile& file);

}  // namespace sadvise
