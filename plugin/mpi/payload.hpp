#pragma once

#include "plugin/mpi/library.hpp"
#include "plugin/mpi/storage.hpp"

namespace sadvise::preload {

/// The arguments of MPI_Bcast, with the size that is the same on every rank.
struct BcastCall {
  void* buffer = nullptr;
  std::int64_t count = 0;
  Handle type = 0;
  int root = 0;
  std::int64_t bytes = 0;
};

/// Keeps a datatype alive while another thread may free it, by building on it. A duplicate would run the copy
/// functions of the program's attributes.
class TypeHold {
 public:
  TypeHold(const Mpi& mpi, Handle type) : mpi_(mpi) {
    if (!mpi.is_predefined(type)) mpi.type_contiguous(1, type, &holder_);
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

/// A call's data as one run of bytes, which all ranks can cut alike whatever their datatypes are: the
/// program's own buffer where it is one, and otherwise a packed copy.
class Payload {
 public:
  /// `mpi` and `call` must outlive it.
  Payload(const Mpi& mpi, const BcastCall& call, Handle comm, bool is_root);

  /// Null if the call must go to the library: the buffer is a device's, or its copy would be too large.
  char* bytes() const { return bytes_; }

  /// Brings received bytes into the program's buffer. Returns an MPI error code.
  int unpack() const;

 private:
  const Mpi& mpi_;
  const BcastCall& call_;
  Handle comm_;
  Buffer<char> copy_;
  char* bytes_ = nullptr;
};

}  // namespace sadvise::preload
