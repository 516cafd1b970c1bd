#include "advisor/formats/topology_file.hpp"

#include <algorithm>

#include "advisor/formats/ibroute.hpp"
#include "advisor/formats/topology_conf.hpp"
#include "advisor/formats/topology_ibnetdiscover.hpp"
#include "advisor/formats/topology_yaml.hpp"

namespace sadvise {

Topology read_topology(const TextFile& file) {
  const std::vector<Line> lines = lines_of(file);
  if (std::ranges::any_of(lines, is_of_ibnetdiscover, &Line::text)) return read_ibnetdiscover(file);
  if (const auto table = std::ranges::find_if(lines, is_of_ibroute, &Line::text); table != lines.end())
    throw error_at(file, table->number, "these are forwarding tables; give them to `sadvise import routes`");
  for (const Line& line : lines) {
    const std::string_view text = trimmed(line.text);
    if (text.empty() || text.starts_with('#')) continue;
    const bool is_yaml = text.find_first_of("-[%") == 0 || lower_case(text).starts_with("topology:");
    return is_yaml ? read_topology_yaml(file) : read_topology_conf(file);
  }
  throw error_at(file, 1, "the file declares nothing");
}

}  // namespace sadvise
