#pragma once

#include <array>
#include <cstdint>
#include <optional>

// The MPI library that the program has loaded. No mpi.h is included, since one file must serve them all.

namespace sadvise::preload {

/// A pointer in Open MPI, and an int in MPICH. As an argument either fills one word, and a result of either
/// size can be written to a word that was zero.
using Handle = std::uintptr_t;

/// How a datatype was made. Both ABIs number these alike, from their MPI_COMBINER_NAMED.
enum class Combiner { named, duplicate, contiguous, fortran_real = 14, fortran_complex, fortran_integer };

/// MPI_ERR_INTERN in MPICH, and MPI_ERR_OTHER in Open MPI.
inline constexpr int internal_error = 16;

enum class Number : std::uint8_t { none, integer, real, complex };

/// A predefined datatype that our schedules can reduce.
struct NumberType {
  Handle type = 0;
  Number number = Number::none;
};

/// The constants and functions of one ABI. Each function is the PMPI_ one of that name.
struct Mpi {
  /// The release as the configuration names it, such as "openmpi-4.1".
  std::array<char, 32> name{};
  /// MPICH's handles are 32 bits wide, and leave the rest of a word undefined. This masks it off.
  Handle handle_mask = ~Handle{0};
  Handle world = 0;
  Handle self = 0;
  Handle no_comm = 0;
  Handle no_type = 0;
  Handle no_operation = 0;
  Handle byte = 0;
  Handle packed = 0;
  Handle int64 = 0;
  Handle maximum = 0;
  Handle sum = 0;
  std::array<Handle, 2> minimum_and_product{};
  std::array<Handle, 3> bitwise_operations{};
  std::array<NumberType, 30> number_types{};
  Handle errors_return = 0;
  Handle no_info = 0;
  /// MPI_IN_PLACE and MPI_STATUS_IGNORE
  std::uintptr_t in_place = 0;
  std::uintptr_t no_status = 0;
  int named_combiner = 0;
  /// Open MPI's switch for its checks of arguments.
  bool* checks_arguments = nullptr;
  /// MPICH's device ch4 has partitioned messages. Its ch3 aborts on one.
  bool has_partitions = false;
  /// MPICH counts a communicator's first blocking collectives, and then changes the tree along which it adds
  /// inside a node. One call more or less there would change the bits of a later sum.
  bool counts_first_calls = false;

  using CopyAttribute = int(Handle, int, void*, void*, void*, int*);
  using DeleteAttribute = int(Handle, int, void*, void*);

  int (*query_thread)(int*);
  int (*get_processor_name)(char*, int*);
  int (*comm_rank)(Handle, int*);
  int (*comm_size)(Handle, int*);
  int (*comm_remote_size)(Handle, int*);
  int (*comm_test_inter)(Handle, int*);
  int (*comm_get_parent)(Handle*);
  int (*comm_group)(Handle, Handle*);
  int (*comm_remote_group)(Handle, Handle*);
  int (*comm_create)(Handle, Handle, Handle*);
  int (*comm_free)(Handle*);
  int (*comm_get_errhandler)(Handle, Handle*);
  int (*comm_set_errhandler)(Handle, Handle);
  int (*comm_call_errhandler)(Handle, int);
  int (*errhandler_free)(Handle*);
  int (*comm_create_keyval)(CopyAttribute*, DeleteAttribute*, int*, void*);
  int (*comm_set_attr)(Handle, int, void*);
  int (*group_translate_ranks)(Handle, int, const int*, Handle, int*);
  int (*group_free)(Handle*);
  int (*op_commutative)(Handle, int*);
  int (*type_contiguous)(int, Handle, Handle*);
  int (*type_create_hindexed)(int, const int*, const std::int64_t*, Handle, Handle*);
  int (*type_commit)(Handle*);
  int (*type_free)(Handle*);
  int (*type_size_x)(Handle, std::int64_t*);
  int (*type_get_extent_x)(Handle, std::int64_t*, std::int64_t*);
  int (*type_get_true_extent_x)(Handle, std::int64_t*, std::int64_t*);
  int (*type_get_envelope)(Handle, int*, int*, int*, int*);
  /// From MPI 4 on, where the older form fails on a type that was made with large counts.
  int (*type_get_envelope_c)(Handle, std::int64_t*, std::int64_t*, std::int64_t*, std::int64_t*, int*);
  int (*type_get_contents)(Handle, int, int, int, int*, std::int64_t*, Handle*);
  int (*type_get_contents_c)(Handle, std::int64_t, std::int64_t, std::int64_t, std::int64_t, int*,
                             std::int64_t*, std::int64_t*, Handle*);
  int (*pack)(const void*, int, Handle, void*, int, int*, Handle);
  int (*unpack)(const void*, int, int*, void*, int, Handle, Handle);
  int (*isend)(const void*, int, Handle, int, int, Handle, Handle*);
  int (*issend)(const void*, int, Handle, int, int, Handle, Handle*);
  int (*irecv)(void*, int, Handle, int, int, Handle, Handle*);
  int (*wait)(Handle*, std::uintptr_t);
  int (*test)(Handle*, int*, std::uintptr_t);
  int (*start)(Handle*);
  int (*request_free)(Handle*);
  int (*psend_init)(void*, int, std::int64_t, Handle, int, int, Handle, Handle, Handle*);
  int (*precv_init)(void*, int, std::int64_t, Handle, int, int, Handle, Handle, Handle*);
  int (*pready)(int, Handle);
  int (*bcast)(void*, int, Handle, int, Handle);
  int (*reduce)(const void*, void*, int, Handle, Handle, int, Handle);
  int (*reduce_local)(const void*, void*, int, Handle, Handle);
  int (*allreduce)(const void*, void*, int, Handle, Handle, Handle);
  int (*ibarrier)(Handle, Handle*);
  int (*iallreduce)(const void*, void*, int, Handle, Handle, Handle, Handle*);
  int (*iallgather)(const void*, int, Handle, void*, int, Handle, Handle, Handle*);
  int (*gather)(const void*, int, Handle, void*, int, Handle, int, Handle);
  int (*allgather)(const void*, int, Handle, void*, int, Handle, Handle);

  bool is(Handle handle, Handle constant) const { return (handle & handle_mask) == constant; }
  /// Whether a handle is zero or MPI's null handle. Such a call is left to the MPI library, so that the error
  /// goes to the handler that the program expects.
  bool is_unset(Handle handle, Handle null) const { return is(handle, 0) || is(handle, null); }
  /// From an array of the program's.
  Handle handle_at(const void* handles, int index) const {
    return handle_mask == UINT32_MAX ? static_cast<const std::uint32_t*>(handles)[index]
                                     : static_cast<const Handle*>(handles)[index];
  }
  bool is_in_place(const void* buffer) const { return reinterpret_cast<std::uintptr_t>(buffer) == in_place; }

  // Our own collectives on a communicator of the program's. Nonblocking ones are not counted by MPICH, but in
  // Open MPI they could be taken for those of an MPI_Comm_idup that is under way.

  void find_greatest(const std::int64_t* own, std::int64_t* greatest, int count, Handle comm,
                     bool is_uncounted) const {
    Handle request = 0;
    if (!is_uncounted) {
      allreduce(own, greatest, count, int64, maximum, comm);
    } else if (iallreduce(own, greatest, count, int64, maximum, comm, &request) == 0) {
      wait(&request, no_status);
    }
  }

  template <class Value>
  void share_with_all(const Value& own, Value* all, Handle comm) const {
    Handle request = 0;
    if (!counts_first_calls) {
      allgather(&own, sizeof own, byte, all, sizeof own, byte, comm);
    } else if (iallgather(&own, sizeof own, byte, all, sizeof own, byte, comm, &request) == 0) {
      wait(&request, no_status);
    }
  }

  /// With a count of 0, the type is not looked at.
  std::int64_t bytes_of(std::int64_t count, Handle type) const {
    std::int64_t size = 0;
    if (count > 0 && !is_unset(type, no_type)) type_size_x(type, &size);
    return count * size;
  }

  Combiner combiner_of(Handle type) const {
    int combiner = 0;
    int count = 0;
    std::int64_t large = 0;
    type_get_envelope_c != nullptr ? type_get_envelope_c(type, &large, &large, &large, &large, &combiner)
                                   : type_get_envelope(type, &count, &count, &count, &combiner);
    return static_cast<Combiner>(combiner - named_combiner);
  }

  bool is_predefined(Handle type) const { return combiner_of(type) == Combiner::named; }
};

/// Nothing unless it is Open MPI 4 or 5, or one of these with MPICH's ABI: MPICH 4 or 5, MVAPICH 4, Intel MPI
/// 2021.
std::optional<Mpi> recognise_library();

}  // namespace sadvise::preload
