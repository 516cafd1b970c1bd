#include "models/schedules/halo_grid.hpp"

#include <algorithm>
#include <functional>
#include <vector>

namespace sadvise {

std::array<Rank, 3> halo_grid(Rank ranks) {
  std::vector<Rank> primes;
  for (Rank factor = 2; factor <= ranks / factor; ++factor) {
    for (; ranks % factor == 0; ranks /= factor) primes.push_back(factor);
  }
  if (ranks > 1) primes.push_back(ranks);

  std::array<Rank, 3> grid{1, 1, 1};
  std::ranges::reverse(primes);
  for (const Rank prime : primes) *std::ranges::min_element(grid) *= prime;
  std::ranges::sort(grid, std::greater{});
  return grid;
}

}  // namespace sadvise
