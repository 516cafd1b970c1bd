#include "plugin/mpi/loader.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <span>

namespace sadvise::preload {
namespace {

struct LoadedObject {
  /// In the order of loading.
  int index = 0;
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
  std::array<char, PATH_MAX> path{};

  /// Null on failure. It cannot be done inside dl_iterate_phdr, which holds a lock of the loader's.
  void* open() const { return dlopen(path.data(), RTLD_LAZY | RTLD_NOLOAD); }
};

template <class Predicate>
std::optional<LoadedObject> first_object(Predicate is_wanted) {
  LoadedObject object;
  auto visit = [&](const dl_phdr_info& info) {
    object.begin = UINTPTR_MAX;
    object.end = 0;
    for (const auto& segment : std::span(info.dlpi_phdr, info.dlpi_phnum)) {
      if (segment.p_type != PT_LOAD) continue;
      object.begin = std::min(object.begin, info.dlpi_addr + segment.p_vaddr);
      object.end = std::max(object.end, info.dlpi_addr + segment.p_vaddr + segment.p_memsz);
    }
    if (!is_wanted(object)) {
      ++object.index;
      return 0;
    }
    std::snprintf(object.path.data(), object.path.size(), "%s", info.dlpi_name);
    return 1;
  };
  const auto call = [](dl_phdr_info* info, std::size_t, void* visitor) {
    return (*static_cast<decltype(visit)*>(visitor))(*info);
  };
  return dl_iterate_phdr(call, &visit) != 0 ? std::optional(object) : std::nullopt;
}

std::optional<LoadedObject> object_at(const void* address) {
  const auto place = reinterpret_cast<std::uintptr_t>(address);
  return first_object([&](const LoadedObject& each) { return each.begin <= place && place < each.end; });
}

/// -1 for an address in none.
int index_of(const void* address) {
  const std::optional<LoadedObject> object = object_at(address);
  return object ? object->index : -1;
}

const void* our_code() { return reinterpret_cast<void*>(&index_of); }

/// Of the objects that were ever loaded.
std::uint64_t count_loads() {
  std::uint64_t loads = 0;
  const auto read = [](dl_phdr_info* info, std::size_t, void* count) {
    *static_cast<std::uint64_t*>(count) = info->dlpi_adds;
    return 1;
  };
  dl_iterate_phdr(read, &loads);
  return loads;
}

/// The first loaded object that brings a definition of one function with it. It stays open for good. While
/// there is none, the search is repeated when more has been loaded.
class Provider {
 public:
  explicit constexpr Provider(const char* function) : function_(function) {}

  void* find(const char* name) {
    if (const std::uint64_t loads = count_loads(); handle_ == nullptr && loads != searched_loads_) {
      if (void* const found = search()) handle_ = found;
      searched_loads_ = loads;
    }
    void* const found = handle_ != nullptr ? dlsym(handle_, name) : nullptr;
    dlerror();  // the program must not find our failures
    return found;
  }

 private:
  void* search() const {
    for (int index = 1;; ++index) {
      const auto object = first_object([&](const LoadedObject& each) { return each.index == index; });
      if (!object) return nullptr;
      void* const handle = object->open();
      if (handle == nullptr) continue;
      const void* const definition = dlsym(handle, function_);
      if (definition != nullptr && !is_same_object(definition, our_code())) return handle;
      dlclose(handle);
    }
  }

  const char* function_;
  std::atomic<void*> handle_ = nullptr;
  std::atomic<std::uint64_t> searched_loads_ = 0;
};

/// Opens the object if its calls would have reached an MPI stub: its own libraries hold one, and no global
/// MPI_Init was loaded before that. Otherwise null. A definition that was loaded before this library is a
/// profiling tool, and not a stub.
void* open_with_stub(const LoadedObject& object) {
  void* const handle = object.open();
  if (handle == nullptr) return nullptr;
  const int own = index_of(dlsym(handle, "MPI_Init"));
  const int global = index_of(dlsym(RTLD_NEXT, "MPI_Init"));
  if (dlsym(handle, "PMPI_Init") == nullptr && own > index_of(our_code()) && (global < 0 || global > own))
    return handle;
  dlclose(handle);
  return nullptr;
}

/// The address range of code that has called MPI. `end` is written last, so other threads see an entry only
/// once it is complete, and it never changes after that.
struct Caller {
  std::uintptr_t begin = 0;
  void* stub = nullptr;
  std::atomic<std::uintptr_t> end = 0;
};

/// Then the loader binds every object's calls to the first global MPI_Init, and none reaches a stub of its
/// own.
constinit bool links_mpi = false;
constinit std::array<Caller, 256> callers;
constinit std::atomic<std::size_t> caller_count = 0;

[[gnu::noinline]] void* add_caller(const void* address) {
  const std::size_t index = caller_count++;
  if (index >= callers.size()) return nullptr;
  // Code that was made at run time is in no object.
  constexpr std::uintptr_t page_bytes = 4096;
  const std::uintptr_t page = reinterpret_cast<std::uintptr_t>(address) / page_bytes * page_bytes;
  const std::optional<LoadedObject> object = object_at(address);
  Caller& caller = callers[index];
  caller.begin = object ? object->begin : page;
  caller.stub = object && !links_mpi ? open_with_stub(*object) : nullptr;
  caller.end = object ? object->end : page + page_bytes;
  dlerror();
  return caller.stub;
}

void* stub_of(const void* address) {
  const auto place = reinterpret_cast<std::uintptr_t>(address);
  for (const Caller& caller : std::span(callers).first(std::min(caller_count.load(), callers.size()))) {
    if (place >= caller.end || place < caller.begin) continue;
    if (caller.stub == nullptr) last_plain_caller = {caller.begin, caller.end - caller.begin};
    return caller.stub;
  }
  return add_caller(address);
}

}  // namespace

bool detect_linked_mpi() {
  links_mpi = dlsym(RTLD_NEXT, "PMPI_Init") != nullptr;
  dlerror();
  return links_mpi;
}

void* find_next(const char* name) {
  static constinit Provider private_mpi("PMPI_Init");
  void* const global = dlsym(RTLD_NEXT, name);
  return global != nullptr ? global : private_mpi.find(name);
}

void* find_in_callers_stub(const void* caller, const char* name) {
  void* const stub = stub_of(caller);
  if (stub == nullptr) return nullptr;
  void* const found = dlsym(stub, name);
  dlerror();
  return found;
}

void* find_in_any_stub(const char* name) {
  static constinit Provider stub("MPI_Init");
  return stub.find(name);
}

bool is_same_object(const void* symbol, const void* other) { return index_of(symbol) == index_of(other); }

}  // namespace sadvise::preload
