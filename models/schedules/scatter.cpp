#include "models/schedules/algorithms.hpp"
#include "models/schedules/regimes.hpp"
#include "models/schedules/shapes.hpp"

namespace sadvise::scatter {

Schedule linear(const Call& call) {
  const bool overlap = call.block_bytes() <= regimes::serial_above_bytes;
  return {{shapes::star, call.block_bytes(), 1, overlap ? Sequencing::rounds : Sequencing::in_turn}};
}

Schedule binomial(const Call& call) { return {{shapes::binomial_blocks, call.block_bytes()}}; }
Schedule linear_nonblocking(const Call& call) { return {{shapes::star, call.block_bytes()}}; }

}  // namespace sadvise::scatter
