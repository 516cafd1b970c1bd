#include "advisor/service/delivery.hpp"

#include <fstream>
#include <sstream>

#include "advisor/formats/broadcast_table.hpp"
#include "advisor/formats/config.hpp"
#include "advisor/formats/openmpi_rules.hpp"

namespace sadvise::service {

Delivery deliver(const Hints& hints, Rank ranks, const std::optional<HintsDirectory>& directory) {
  Delivery delivery{.variables = mpich_variables(hints.mpich)};
  if (!hints.openmpi.empty()) {
    delivery.rules_digest =
        directory.value().publish(HintFile::rules, openmpi_rules_file(hints.openmpi, ranks));
    delivery.variables.merge(
        openmpi_variables(directory->path() / hint_file_name(HintFile::rules, *delivery.rules_digest)));
  }
  if (!hints.broadcast_table.empty())
    delivery.table_digest =
        directory.value().publish(HintFile::broadcast_table, broadcast_table_file(hints.broadcast_table));
  return delivery;
}

std::string deliver_preload(const HintsDirectory& directory) {
  // Read once, so that an upgrade under a running daemon cannot show it half a file later.
  static const std::string library = [] {
    const std::filesystem::path path = installed_path("lib/sadvise/libsadvise-mpi.so");
    std::ostringstream content;
    if (!(content << std::ifstream(path, std::ios::binary).rdbuf()))
      throw Error("cannot read " + path.string());
    return content.str();
  }();
  return directory.publish(HintFile::preload, library);
}

std::vector<std::string> summary_of(const Hints& hints) {
  std::vector<std::string> lines;
  lines.reserve(hints.openmpi.size() + hints.mpich.size());
  for (const Hint& hint : hints.openmpi) lines.push_back(hint.summary);
  for (const Hint& hint : hints.mpich) lines.push_back(hint.summary + " (MPICH)");
  if (!hints.broadcast_table.empty()) lines.push_back(hints.broadcast_summary);
  return lines;
}

}  // namespace sadvise::service
