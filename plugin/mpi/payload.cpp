#include "plugin/mpi/payload.hpp"

#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>

namespace sadvise::preload {
namespace {

/// The most that a rank packs into a copy, since the job's memory limit does not allow for one. With 128
/// ranks on a node, this is 512 MiB.
constexpr std::int64_t max_copy_bytes = 4 << 20;

/// Detects GPU memory of any vendor: process_vm_readv fails on it with EFAULT.
bool is_on_device(char* address) {
  char byte = 0;
  const iovec here{&byte, 1};
  const iovec there{address, 1};
  return process_vm_readv(getpid(), &here, 1, &there, 1, 0) < 0 && errno == EFAULT;
}

/// Whether the type is predefined. Any other that MPI_Type_get_contents returns must be freed by the caller.
bool is_basic(Combiner combiner) {
  return combiner == Combiner::named ||
         (combiner >= Combiner::fortran_real && combiner <= Combiner::fortran_integer);
}

/// Whether it only repeats one predefined type. Any other may list its bytes in any order, even without gaps.
bool is_in_order(const Mpi& mpi, Handle type) {
  const Combiner combiner = mpi.combiner_of(type);
  if (combiner != Combiner::duplicate && combiner != Combiner::contiguous) return is_basic(combiner);
  int count = 0;
  std::int64_t large = 0;
  Handle inner = 0;
  const int failure = mpi.type_get_contents_c != nullptr
                          ? mpi.type_get_contents_c(type, 1, 0, 1, 1, &count, &large, &large, &inner)
                          : mpi.type_get_contents(type, 1, 0, 1, &count, &large, &inner);
  if (failure != 0) return false;
  const bool is_inner_in_order = is_in_order(mpi, inner);
  if (!is_basic(mpi.combiner_of(inner))) mpi.type_free(&inner);
  return is_inner_in_order;
}

}  // namespace

Payload::Payload(const Mpi& mpi, const BcastCall& call, Handle comm, bool is_root)
    : mpi_(mpi), call_(call), comm_(comm) {
  // MPI_BOTTOM, which some releases of MPICH refuse to pack.
  if (call.buffer == nullptr) return;
  std::int64_t start = 0;
  std::int64_t extent = 0;
  mpi.type_get_true_extent_x(call.type, &start, &extent);
  if (is_on_device(static_cast<char*>(call.buffer) + start)) return;

  mpi.type_get_extent_x(call.type, &start, &extent);
  if (extent * call.count == call.bytes && is_in_order(mpi, call.type)) {
    bytes_ = static_cast<char*>(call.buffer);
    return;
  }
  if (call.bytes > max_copy_bytes) return;
  copy_ = Buffer<char>(call.bytes);
  if (copy_.empty()) return;
  int packed = 0;
  if (is_root)
    mpi.pack(call.buffer, static_cast<int>(call.count), call.type, copy_.begin(),
             static_cast<int>(call.bytes), &packed, comm);
  if (!is_root || packed == call.bytes) bytes_ = copy_.begin();
}

int Payload::unpack() const {
  if (copy_.empty()) return 0;
  int position = 0;
  return mpi_.unpack(copy_.begin(), static_cast<int>(call_.bytes), &position, call_.buffer,
                     static_cast<int>(call_.count), call_.type, comm_);
}

}  // namespace sadvise::preload
