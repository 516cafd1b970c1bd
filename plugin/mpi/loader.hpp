#pragma once

#include <cstdint>

// Finds where a call would have gone without this library. A stub is a serial library's imitation of MPI,
// such as sequential MUMPS has: it defines MPI_Init, and no PMPI_Init. One process can hold stubs and a real
// MPI.

namespace sadvise::preload {

/// Whether the program links MPI. To be called as this library is loaded.
bool detect_linked_mpi();

/// The definition that follows ours in the loader's search, or else that of an MPI which was opened for one
/// module alone, as Python does. Null if there is none.
void* find_next(const char* name);

/// The definition in the stub that the code at `caller` was linked with. Usually null.
void* find_in_callers_stub(const void* caller, const char* name);

/// The addresses of the code that this thread last found to have no stub.
struct CodeRange {
  std::uintptr_t begin;
  std::uintptr_t bytes;
};
[[gnu::tls_model("initial-exec")]] inline constinit thread_local CodeRange last_plain_caller{};

inline bool is_last_plain_caller(const void* caller) {
  return reinterpret_cast<std::uintptr_t>(caller) - last_plain_caller.begin < last_plain_caller.bytes;
}

/// The definition in the first stub that has one. For a caller that cannot be identified, as after a tail
/// call.
void* find_in_any_stub(const char* name);

/// Whether two symbols are in one shared object.
bool is_same_object(const void* symbol, const void* other);

}  // namespace sadvise::preload
