#pragma once

#include "models/schedules/call_table.hpp"
#include "plugin/mpi/library.hpp"

namespace sadvise::preload {

/// A buffer with its count and datatype. Where it has a block for each rank, the count is that of one block.
struct Region {
  const void* buffer = nullptr;
  std::int64_t count = 0;
  Handle type = 0;
};

/// A blocking collective on an intracommunicator. An argument that MPI ignores on this rank may hold
/// anything.
struct CollectiveCall {
  /// As an aggregate, all of it would first be zeroed, which takes longer than the rest of our work on a
  /// call.
  CollectiveCall(Collective its_collective, Handle its_comm, Region its_out = {}, Region its_in = {},
                 int its_root = 0, Handle its_operation = 0)
      : collective(its_collective),
        comm(its_comm),
        out(its_out),
        in(its_in),
        root(its_root),
        operation(its_operation) {}

  Collective collective;
  Handle comm;
  /// A broadcast has only `in`. A reduction has one count and type, in both.
  Region out;
  Region in;
  int root;
  Handle operation;
  /// MPI_Reduce_scatter's, in one of its two widths.
  const int* counts = nullptr;
  const std::int64_t* large_counts = nullptr;

  // The rest is worked out from the arguments, and is the same on every rank of a legal call.

  /// Of the largest buffer that a rank holds.
  std::int64_t bytes = 0;
  /// Absent for a call that only the library can do.
  std::optional<Operands> operands;
  /// Of a reduction's datatype.
  std::uint8_t element_bytes = 0;
  /// Of a floating-point sum's real numbers, of which a complex element has two. 0 for any other call.
  std::uint8_t summand_bytes = 0;

  bool is_from_root() const { return collective == Collective::bcast || collective == Collective::scatter; }
  bool has_root() const {
    return is_from_root() || collective == Collective::gather || collective == Collective::reduce;
  }
  /// Whether no rank can leave it before all have come, whatever the algorithm.
  bool waits_for_all() const {
    return collective == Collective::barrier ||
           (bytes > 0 && !has_root() && collective != Collective::reduce_scatter);
  }

  /// The same for two calls if a library must add both alike.
  int number_format() const { return summand_bytes == 0 ? 0 : 2 * element_bytes + summand_bytes; }

  /// The elements that a reduce_scatter leaves on a rank.
  std::int64_t count_for(int rank) const {
    if (large_counts != nullptr) return large_counts[rank];
    return counts != nullptr ? counts[rank] : in.count;
  }
};

/// The same call, to the library. The function object must outlive it.
class LibraryCall {
 public:
  template <class Function>
  explicit LibraryCall(const Function* function)
      : function_(function),
        call_([](const void* each) { return (*static_cast<const Function*>(each))(); }) {}

  int operator()() const { return call_(function_); }

 private:
  const void* function_;
  int (*call_)(const void*);
};

}  // namespace sadvise::preload
