#include "models/schedules/algorithms.hpp"
#include "models/schedules/shapes.hpp"

namespace sadvise::gather {
namespace {

Schedule backward(Schedule schedule) {
  for (Phase& phase : schedule) phase.reversed = true;
  return schedule;
}

}  // namespace

Schedule linear(const Call& call) { return backward(scatter::linear(call)); }
Schedule binomial(const Call& call) { return backward(scatter::binomial(call)); }

// The root asks one rank at a time to send, and moves on once its first segment has arrived. Without a
// segment size, that is the whole block, and an empty message follows it.
Schedule linear_sync(const Call& call) {
  return Schedule{{shapes::star, 0, 1, Sequencing::in_turn}} +
         backward({{shapes::star, call.block_bytes(), 1, Sequencing::in_turn}, {shapes::star, 0}});
}

}  // namespace sadvise::gather
