#include "advisor/weights/journals.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "advisor/slurm/controller.hpp"

namespace sadvise {

WeightJournals::WeightJournals(const std::filesystem::path& database)
    : lease(database.string() + ".lease", {slurm::load_weights, slurm::set_weight}),
      tier(database.string() + ".tier", {slurm::load_weights, slurm::set_weight}) {}

bool WeightJournals::exist(const std::filesystem::path& database) {
  const std::string path = database.string() + ".lease";
  const bool is_accessible = access(path.c_str(), R_OK | W_OK) == 0;
  check_system(is_accessible || errno == ENOENT, "use " + path + ", which is root's");
  return is_accessible;
}

std::vector<std::string> WeightJournals::undo() {
  std::vector<std::string> restored = lease.undo();
  std::ranges::move(tier.undo(), std::back_inserter(restored));
  return restored;
}

}  // namespace sadvise
