#pragma once

// The size regimes of a flat scatter or gather in the LMO model (Lastovetsky and O'Flynn, IPDPS 2007). The
// limits are those of a block, and follow Open MPI's TCP transport. Timings correct each size on its own, so
// other limits show in the calibration.

namespace sadvise::regimes {

/// S and M2. Larger messages wait for their receiver, so a root that blocks serves one rank at a time.
inline constexpr double serial_above_bytes = 65536;

/// M1. From here to M2, all ranks send to a gather's root unasked, and may overflow the buffers before it.
/// Times then jump in a way that no formula predicts.
inline constexpr double congested_above_bytes = 4096;

constexpr bool is_congested(double block_bytes) {
  return block_bytes > congested_above_bytes && block_bytes <= serial_above_bytes;
}

}  // namespace sadvise::regimes
