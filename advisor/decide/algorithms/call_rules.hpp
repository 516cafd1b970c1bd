#pragma once

#include "advisor/decide/algorithms/size_bands.hpp"
#include "advisor/mpi/call_table_file.hpp"

namespace sadvise {

/// What the preload does with the calls of one band of sizes.
struct CallChoice {
  Bounds bytes;
  RuleUse use = RuleUse::if_confirmed;
  /// The most promising first. With none, the calls are the library's.
  std::vector<AlgorithmOption> candidates;

  /// What runs until the job's own timings say otherwise.
  AlgorithmOption first_used() const {
    return use == RuleUse::if_confirmed ? AlgorithmOption{} : candidates.front();
  }
};

/// Whether the level lets the option take calls of these sizes. At `exact`, a floating-point reduction must
/// add in the order of the library's default.
bool level_admits(const AlgorithmComparison& comparison, Operands operands, Level level,
                  const AlgorithmOption& option, const Bounds& bytes);

/// For communicators of the comparison's own shape, in ascending bands.
std::vector<CallChoice> choose_calls(AlgorithmComparison& comparison, Operands operands, Level level);

/// A quick stand-in for that at one size, with the usual operands: the clear winner there, or else the
/// default.
Forecast expected_call(AlgorithmComparison& comparison, Level level, std::uint64_t bytes);

/// The rules for a step on `placement`, which `pricer` prices, and for communicators on a part of its ranks.
/// Those are only guessed at, so their candidates must all be confirmed in the job.
CallTable choose_call_table(const Network& network, const Placement& placement, CallPricer& pricer,
                            const Calibration& calibration, const MpiLibrary& library, Level level);

}  // namespace sadvise
