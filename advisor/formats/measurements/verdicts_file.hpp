#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/core/text_file.hpp"
#include "models/network/graph/cluster.hpp"
#include "models/network/ports/port_health.hpp"

// The file in the hints directory from which a node learns its own verdict: a line "written SECONDS", and
// then "NODE VERDICT" for each node, with the slowdown after a suspect. Where a dump of the fabric tells
// them, "rates OWN PEERS" ends the line, in MB/s.

namespace sadvise {

inline constexpr const char* verdicts_file_name = "verdicts";

struct Verdicts {
  struct Entry {
    std::string node;
    Verdict verdict = Verdict::unknown;
    std::optional<double> slowdown;
    DumpedRates rates;

    bool operator==(const Entry&) const = default;
  };

  UnixTime written_at = 0;
  std::vector<Entry> entries;
};

std::string write_verdicts(const Verdicts& verdicts);
Verdicts read_verdicts(const TextFile& file);

}  // namespace sadvise
