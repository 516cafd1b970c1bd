#pragma once

#include <atomic>
#include <type_traits>
#include <utility>

#include "plugin/mpi/clock.hpp"
#include "plugin/mpi/loader.hpp"
#include "plugin/mpi/session.hpp"

// Each function is defined under both of its names. Open MPI's Fortran bindings call PMPI_X directly, and so
// do the user's own profiling tools, which thus stay in front of us: a call passes
//
//     program -> MPI_X of a tool, if there is one -> our PMPI_X -> the library's PMPI_X

namespace sadvise::preload {

/// The definitions of one function that follow ours. They are looked up at each call until there is
/// an MPI, which may be loaded long after this library.
class NextDefinitions {
 public:
  /// `name` starts with PMPI_.
  explicit constexpr NextDefinitions(const char* name) : name_(name) {}

  void* library() {
    if (!is_resolved_) look_up();
    return library_;
  }

  /// The MPI_X of an MPI stub (see loader.hpp), or of a tool that was loaded after us. Usually null.
  void* tool(const void* caller) {
    return is_resolved_ && is_last_plain_caller(caller) ? tool_.load() : find_tool(caller);
  }

 private:
  [[gnu::noinline]] void* find_tool(const void* caller) {
    if (void* const stub = find_in_callers_stub(caller, name_ + 1)) return stub;
    if (!is_resolved_ && tool_ == nullptr) look_up();
    void* const tool = tool_;
    return tool != nullptr || is_resolved_ ? tool : find_in_any_stub(name_ + 1);
  }

  [[gnu::noinline]] void look_up() {
    const bool has_mpi = find_next("PMPI_Init") != nullptr;
    void* const library = find_next(name_);
    void* const plain = find_next(name_ + 1);
    if (library == nullptr || !is_same_object(plain, library)) tool_ = plain;
    library_ = library;
    if (has_mpi) is_resolved_ = true;
  }

  const char* name_;
  std::atomic<bool> is_resolved_ = false;
  std::atomic<void*> library_ = nullptr;
  std::atomic<void*> tool_ = nullptr;
};

/// Puts one function's NextDefinitions on the list of all.
class ListedDefinitions {
 public:
  explicit ListedDefinitions(NextDefinitions& definitions) noexcept
      : definitions_(definitions), earlier_(std::exchange(last, this)) {}

  /// A look-up takes the loader's lock. Later, a thread in dlopen may hold that while it waits for the
  /// caller.
  static void look_up_all() {
    for (const ListedDefinitions* each = last; each != nullptr; each = each->earlier_)
      each->definitions_.library();
  }

 private:
  static inline constinit const ListedDefinitions* last = nullptr;

  NextDefinitions& definitions_;
  const ListedDefinitions* earlier_;
};

template <class... Arguments>
int invoke(void* function, Arguments... arguments) {
  return function != nullptr ? reinterpret_cast<int (*)(Arguments...)>(function)(arguments...)
                             : internal_error;
}

/// Through the program's error handler, since it may never look at the result.
inline int refuse(Handle comm) {
  static constinit NextDefinitions call_handler("PMPI_Comm_call_errhandler");
  invoke(call_handler.library(), comm, internal_error);
  return internal_error;
}

/// Calls the form with small counts on the arguments of the form with large ones.
template <class... Small, class... Large>
int invoke_narrowed(int (*function)(Small...), Handle comm, Large... arguments) {
  const auto fits = []<class Argument>(Argument argument) {
    if constexpr (std::is_same_v<Argument, std::int64_t>) return std::in_range<int>(argument);
    return true;
  };
  return (fits(arguments) && ...) ? function(static_cast<Small>(arguments)...) : refuse(comm);
}

/// Times `call`. Before that, `record` is called with the session, and may return totals that the time is
/// also added to. It cannot be called afterwards, since another thread may free the call's handles meanwhile.
///
/// The coarse clock costs a fraction of the fine one, and moves once in a kernel tick. Most short calls thus
/// count as nothing and a few as a whole tick, which is right in the sum.
template <class Call, class Record>
int watch(Call call, Record record) {
  Session* const session = Session::current();
  if (session == nullptr || is_in_mpi) return call();
  is_in_mpi = true;
  ProfileCounters::CallTotals* const totals = record(*session);
  const std::int64_t started_at = now_nanoseconds(CLOCK_MONOTONIC_COARSE);
  const int code = call();
  const std::int64_t nanoseconds = now_nanoseconds(CLOCK_MONOTONIC_COARSE) - started_at;
  if (nanoseconds > 0) session->record_time(nanoseconds, totals);
  is_in_mpi = false;
  deleted_in_this_call = 0;
  return code;
}

}  // namespace sadvise::preload

#define SADVISE_LIST(...) __VA_ARGS__

/// Defines MPI_NAME and PMPI_NAME. The statements after ARGUMENTS are their body, in which `forward()` calls
/// the library's.
#define SADVISE_INTERPOSE(NAME, PARAMETERS, ARGUMENTS, ...)                                              \
  static constinit NextDefinitions successors_of_##NAME("PMPI_" #NAME);                                  \
  static const ListedDefinitions listed_##NAME(successors_of_##NAME);                                    \
  static int own_##NAME PARAMETERS {                                                                     \
    const auto forward = [&] { return invoke(successors_of_##NAME.library(), SADVISE_LIST ARGUMENTS); }; \
    __VA_ARGS__                                                                                          \
  }                                                                                                      \
  extern "C" [[gnu::visibility("default")]] int PMPI_##NAME PARAMETERS { return own_##NAME ARGUMENTS; }  \
  extern "C" [[gnu::visibility("default")]] int MPI_##NAME PARAMETERS {                                  \
    void* const tool = successors_of_##NAME.tool(__builtin_return_address(0));                           \
    return tool != nullptr ? invoke(tool, SADVISE_LIST ARGUMENTS) : own_##NAME ARGUMENTS;                \
  }

/// Also defines MPI 4's NAME_c, in which `Count` is large. A library that has none usually gets
/// libsadvise-mpi3.so, which does not export it. Otherwise it falls back to NAME.
#define SADVISE_INTERPOSE_COUNTED(NAME, PARAMETERS, ARGUMENTS, ...)                     \
  namespace small_counts {                                                              \
  using Count = int;                                                                    \
  SADVISE_INTERPOSE(NAME, PARAMETERS, ARGUMENTS, __VA_ARGS__)                           \
  }                                                                                     \
  namespace large_counts {                                                              \
  using Count = std::int64_t;                                                           \
  SADVISE_INTERPOSE(NAME##_c, PARAMETERS, ARGUMENTS,                                    \
                    if (successors_of_##NAME##_c.library() ==                           \
                        nullptr) return invoke_narrowed(small_counts::MPI_##NAME, comm, \
                                                        SADVISE_LIST ARGUMENTS);        \
                    __VA_ARGS__)                                                        \
  }

/// The body of a function that is only profiled. The statements run before the call, can use `session`, and
/// may return the totals that its time is added to.
#define SADVISE_WATCHING(...)                                                                    \
  return watch(forward, [&]([[maybe_unused]] Session& session) -> ProfileCounters::CallTotals* { \
    __VA_ARGS__ return nullptr;                                                                  \
  });
#define SADVISE_WATCH(NAME, PARAMETERS, ARGUMENTS, ...) \
  SADVISE_INTERPOSE(NAME, PARAMETERS, ARGUMENTS, SADVISE_WATCHING(__VA_ARGS__))
#define SADVISE_WATCH_COUNTED(NAME, PARAMETERS, ARGUMENTS, ...) \
  SADVISE_INTERPOSE_COUNTED(NAME, PARAMETERS, ARGUMENTS, SADVISE_WATCHING(__VA_ARGS__))
