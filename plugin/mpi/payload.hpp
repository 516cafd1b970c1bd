#pragma once

#include "plugin/mpi/call.hpp"
#include "plugin/mpi/storage.hpp"

namespace sadvise::preload {

/// Keeps a datatype alive while another thread may free it, by building on it. A duplicate would run the copy
/// functions of the program's attributes.
class TypeHold {
 public:
  /// With a null region it holds nothing.
  TypeHold(const Mpi& mpi, const Region* region) : mpi_(mpi) {
    if (region != nullptr && !mpi.is_unset(region->type, mpi.no_type) && !mpi.is_predefined(region->type))
      mpi.type_contiguous(1, region->type, &holder_);
  }
  TypeHold(const TypeHold&) = delete;
  TypeHold& operator=(const TypeHold&) = delete;
  ~TypeHold() {
    if (holder_ != 0) mpi_.type_free(&holder_);
  }

 private:
  const Mpi& mpi_;
  Handle holder_ = 0;
};

/// Why a rank cannot take part in a schedule.
enum class Obstacle {
  none,
  /// The call is erroneous, and the library must say so.
  bad_arguments,
  on_device,
  /// Also where a copy would exceed max_staged_bytes.
  no_memory
};

/// How a payload finds out whether its buffer is a device's, which takes a system call.
enum class DeviceCheck { none, usual, strict };

/// A region's data as one run of bytes, which all ranks can cut alike whatever their datatypes are: the
/// program's own buffer where it is one, and otherwise a packed copy.
class Payload {
 public:
  /// `mpi` must outlive it. `comm` is one whose errors are returned.
  Payload(const Mpi& mpi, Handle comm) : mpi_(mpi), comm_(comm) {}

  /// For a region of `blocks` blocks, each of which should have `block_bytes`.
  Obstacle open(const Region& region, int blocks, std::int64_t block_bytes, DeviceCheck check,
                bool needs_copy = false);

  /// Null unless it was opened.
  char* bytes() const { return bytes_; }

  bool is_copy() const { return !copy_.empty(); }

  // These move data between the program's buffer and the copy, if there is one, and return an MPI error code.
  int pack() const { return pack(0, blocks_); }
  int pack(int first_block, int blocks) const { return convert(first_block, blocks, /*is_packing=*/true); }
  int unpack() const { return convert(0, blocks_, /*is_packing=*/false); }

 private:
  int convert(int first_block, int blocks, bool is_packing) const;

  const Mpi& mpi_;
  Handle comm_;
  Region region_;
  int blocks_ = 0;
  std::int64_t block_bytes_ = 0;
  std::int64_t extent_ = 0;
  Buffer<char> copy_;
  char* bytes_ = nullptr;
};

}  // namespace sadvise::preload
