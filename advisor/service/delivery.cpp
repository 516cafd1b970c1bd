#include "advisor/service/delivery.hpp"

#include "advisor/formats/openmpi_rules.hpp"
#include "advisor/formats/rules_name.hpp"

namespace sadvise::service {

Delivery deliver(const Hints& hints, Rank ranks, const std::optional<HintsDirectory>& directory) {
  Delivery delivery{.variables = mpich_variables(hints.mpich)};
  if (!hints.openmpi.empty()) {
    delivery.rules_digest = directory.value().publish(openmpi_rules_file(hints.openmpi, ranks));
    delivery.variables.merge(openmpi_variables(directory->path() / rules_file_name(*delivery.rules_digest)));
  }
  return delivery;
}

std::vector<std::string> summary_of(const Hints& hints) {
  std::vector<std::string> lines;
  lines.reserve(hints.openmpi.size() + hints.mpich.size());
  for (const Hint& hint : hints.openmpi) lines.push_back(hint.summary);
  for (const Hint& hint : hints.mpich) lines.push_back(hint.summary + " (MPICH)");
  return lines;
}

}  // namespace sadvise::service
