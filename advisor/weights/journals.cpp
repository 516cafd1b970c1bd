#include "advisor/weights/journals.hpp"

#include <algorithm>

#include "advisor/slurm/controller.hpp"

namespace sadvise {

WeightJournals::WeightJournals(const std::filesystem::path& database)
    : lease(database.string() + ".lease", {slurm::load_weights, slurm::set_weight}),
      tier(database.string() + ".tier", {slurm::load_weights, slurm::set_weight}) {}

bool WeightJournals::exist(const std::filesystem::path& database) {
  return std::filesystem::exists(database.string() + ".lease");
}

std::vector<std::string> WeightJournals::undo() {
  std::vector<std::string> restored = lease.undo();
  std::ranges::move(tier.undo(), std::back_inserter(restored));
  return restored;
}

}  // namespace sadvise
