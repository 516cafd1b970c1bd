#include "models/network/fit/three_node_estimator.hpp"

#include <algorithm>

namespace sadvise {

Delay initiator_delay(TwoSizes one_to_two, TwoSizes first_round_trip, TwoSizes second_round_trip,
                      double bytes) {
  const double empty_excess =
      one_to_two.empty_seconds - std::max(first_round_trip.empty_seconds, second_round_trip.empty_seconds);
  const double loaded_excess =
      one_to_two.loaded_seconds - std::max(first_round_trip.loaded_seconds, second_round_trip.loaded_seconds);
  return {empty_excess / 2, (loaded_excess - empty_excess) / bytes};
}

Delay pair_delay(TwoSizes round_trip, Delay first_node, Delay second_node, double bytes) {
  return {round_trip.empty_seconds / 2 - first_node.fixed_seconds - second_node.fixed_seconds,
          (round_trip.loaded_seconds - round_trip.empty_seconds) / bytes - first_node.seconds_per_byte -
              second_node.seconds_per_byte};
}

}  // namespace sadvise
