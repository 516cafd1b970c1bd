#pragma once

// The LMO model of Lastovetsky and Rychkov: a message of M bytes from i to j takes
//   C_i + L_ij + C_j + M (t_i + b_ij + t_j).
// Round trips alone cannot tell a node's C and t from a link's L and b. An experiment on three nodes can,
// because the initiator pays its own delays twice and the network's once.

namespace sadvise {

/// One experiment, timed with empty messages and with messages of some size.
struct TwoSizes {
  double empty_seconds = 0;
  double loaded_seconds = 0;
};

/// A time that is affine in a message's size.
struct Delay {
  double fixed_seconds = 0;
  double seconds_per_byte = 0;
};

/// C and t of the initiator, from what its one-to-two experiment takes beyond the slower of its two round
/// trips. Noise can make either negative.
Delay initiator_delay(TwoSizes one_to_two, TwoSizes first_round_trip, TwoSizes second_round_trip,
                      double bytes);

/// L and b of a pair: what is left of its round trip when both nodes' delays are taken out.
Delay pair_delay(TwoSizes round_trip, Delay first_node, Delay second_node, double bytes);

}  // namespace sadvise
