#include "plugin/mpi/payload.hpp"

#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>

namespace sadvise::preload {
namespace {

/// Detects GPU memory of any vendor: process_vm_readv fails on it with EFAULT. A container may forbid the
/// call.
bool is_on_device(char* address, DeviceCheck check) {
  if (check == DeviceCheck::none) return false;
  char byte = 0;
  const iovec here{&byte, 1};
  const iovec there{address, 1};
  const int programs_errno = errno;
  const bool is_unreadable = process_vm_readv(getpid(), &here, 1, &there, 1, 0) < 0 &&
                             (errno == EFAULT || check == DeviceCheck::strict);
  errno = programs_errno;
  return is_unreadable;
}

/// Where MPI_BOTTOM is the buffer, the sum is the address.
char* address_in(const Region& region, std::int64_t offset) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<char*>(reinterpret_cast<std::intptr_t>(region.buffer) + offset);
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

Obstacle Payload::open(const Region& region, int blocks, std::int64_t block_bytes, DeviceCheck check,
                       bool needs_copy) {
  if (mpi_.is_in_place(region.buffer) || mpi_.bytes_of(region.count, region.type) != block_bytes)
    return Obstacle::bad_arguments;
  region_ = region;
  blocks_ = blocks;
  block_bytes_ = block_bytes;
  std::int64_t start = 0;
  mpi_.type_get_true_extent_x(region.type, &start, &extent_);
  if (address_in(region, start) == nullptr) return Obstacle::bad_arguments;
  if (is_on_device(address_in(region, start), check)) return Obstacle::on_device;

  mpi_.type_get_extent_x(region.type, &start, &extent_);
  if (!needs_copy && extent_ * region.count == block_bytes && is_in_order(mpi_, region.type)) {
    bytes_ = address_in(region, 0);
    return Obstacle::none;
  }
  const std::size_t bytes = blocks * block_bytes;
  if (bytes <= max_staged_bytes) copy_ = Buffer<char>::uninitialised(bytes);
  bytes_ = copy_.begin();
  return copy_.empty() ? Obstacle::no_memory : Obstacle::none;
}

int Payload::convert(int first_block, int blocks, bool is_packing) const {
  if (copy_.empty()) return 0;
  char* buffer = address_in(region_, first_block * region_.count * extent_);
  auto count = static_cast<int>(blocks * region_.count);
  Handle type = region_.type;
  // Some releases of MPICH refuse to pack MPI_BOTTOM, so the same places are named from another address.
  const bool is_bottom = buffer == nullptr;
  if (is_bottom) {
    buffer = bytes_;
    const std::int64_t back = -reinterpret_cast<std::intptr_t>(buffer);
    type = 0;
    if (const int failure = mpi_.type_create_hindexed(1, &count, &back, region_.type, &type)) return failure;
    mpi_.type_commit(&type);
    count = 1;
  }
  char* const packed = bytes_ + first_block * block_bytes_;
  const auto bytes = static_cast<int>(blocks * block_bytes_);
  int position = 0;
  const int failure = is_packing ? mpi_.pack(buffer, count, type, packed, bytes, &position, comm_)
                                 : mpi_.unpack(packed, bytes, &position, buffer, count, type, comm_);
  if (is_bottom) mpi_.type_free(&type);
  return failure;
}

}  // namespace sadvise::preload
