#include "advisor/formats/topology/topology_file.hpp"

#include <algorithm>

#include "advisor/formats/topology/ibroute.hpp"

// Each format's file defines the function that is named here. The first that recognises a file reads it, and
// the last takes any file that is not empty.
// clang-format off
#define SADVISE_TOPOLOGY_FORMATS(FORMAT) \
  FORMAT(ibnetdiscover_format) \
  FORMAT(topology_yaml_format) \
  FORMAT(topology_conf_format)
// clang-format on

namespace sadvise {

#define SADVISE_DECLARE(format) TopologyFormat format();
SADVISE_TOPOLOGY_FORMATS(SADVISE_DECLARE)
#undef SADVISE_DECLARE

Topology read_topology(const TextFile& file) {
  std::vector<Line> lines = lines_of(file);
  std::erase_if(lines, [](const Line& line) { return trimmed(line.text).empty(); });
  const auto table = std::ranges::find_if(lines, is_ibroute_heading, &Line::text);
  if (table != lines.end() && !ibnetdiscover_format().recognises(lines))
    throw error_at(file, table->number, "these are forwarding tables; give them to `sadvise import routes`");
#define SADVISE_CALL(format) format(),
  for (const TopologyFormat& format : {SADVISE_TOPOLOGY_FORMATS(SADVISE_CALL)}) {
    if (!format.recognises(lines)) continue;
    lines = std::vector<Line>();
    return format.read(file);
  }
#undef SADVISE_CALL
  throw error_at(file, 1, "the file declares nothing");
}

}  // namespace sadvise
