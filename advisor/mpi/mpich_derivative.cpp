#include "advisor/mpi/mpich_derivative.hpp"

#include "advisor/mpi/libraries.hpp"

namespace sadvise {

// MPICH's choice stands in for the schedule. The algorithm is named apart, so that timings of the default
// calibrate it alone.
Run MpichDerivative::default_run(Collective collective, const Call& call) const {
  static const auto unknown = named_for_each_collective("unknown");
  return {&unknown.at(static_cast<std::size_t>(collective)),
          mpi_library("mpich-4.3").run_of(collective, nullptr, call, call.ranks).schedule};
}

// As in MPICH, but for large broadcasts too.
bool MpichDerivative::works_in_layers(Collective collective, const Call& /*call*/, Rank /*nodes*/,
                                      bool is_hinted) const {
  return !is_hinted && !has_blocks(collective);
}

}  // namespace sadvise
