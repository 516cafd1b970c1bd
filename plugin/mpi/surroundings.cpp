#include "plugin/mpi/surroundings.hpp"

#include <dlfcn.h>
#include <glob.h>
#include <link.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <span>

#include "plugin/mpi/loader.hpp"
#include "plugin/mpi/preload_list.hpp"

// The linker defines this.
// NOLINTNEXTLINE(readability-identifier-naming,bugprone-reserved-identifier)
extern "C" [[gnu::visibility("hidden")]] const ElfW(Ehdr) __ehdr_start;

namespace sadvise::preload {
namespace {

/// What a program with MPI starts is no rank, and need not bear this library. A wrapper or a launcher has no
/// MPI, and passes it on.
[[gnu::constructor]] void keep_from_children() {
  Dl_info self{};
  if (detect_linked_mpi() && dladdr(&__ehdr_start, &self) != 0) remove_from_preload_list(self.dli_fname);
}

}  // namespace

bool has_gpu() {
  // NVIDIA, AMD, Windows' subsystem for Linux, Intel's Gaudi, Amazon's Trainium and NEC's vector engine.
  constexpr std::array devices{"/dev/nvidiactl", "/dev/kfd",     "/dev/dxg",    "/dev/accel",
                               "/dev/hl0",       "/dev/neuron0", "/dev/veslot0"};
  if (std::ranges::any_of(devices, [](const char* device) { return access(device, F_OK) == 0; })) return true;
  // Intel's GPUs.
  glob_t found{};
  const bool renders = glob("/dev/dri/renderD*", GLOB_NOSORT, nullptr, &found) != GLOB_NOMATCH;
  globfree(&found);
  return renders;
}

// Each loads these parts only once it is in use.
bool offloads_collectives() {
  const auto is_offload = [](dl_phdr_info* object, std::size_t, void*) -> int {
    return static_cast<int>(
        std::ranges::any_of(std::array{"libucc_tl_", "hmca_bcol_", "libsharp_coll"},
                            [&](auto part) { return std::strstr(object->dlpi_name, part) != nullptr; }));
  };
  return dl_iterate_phdr(is_offload, nullptr) != 0;
}

// The rest is left to the program, and to the library's own connections.
std::int64_t max_connections() {
  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  return static_cast<std::int64_t>(descriptors.rlim_cur / 4);
}

bool tolerates_faults() {
  const auto* const openmpis = static_cast<const bool*>(find_next("ompi_ftmpi_enabled"));
  return (openmpis != nullptr && *openmpis) || std::getenv("MPIR_CVAR_ENABLE_FT") != nullptr;
}

// The notes hold the build's id, which the linker makes from all of the code.
std::int64_t own_build() {
  const auto* const file = reinterpret_cast<const unsigned char*>(&__ehdr_start);
  std::uint64_t hash = 0;
  for (const auto& segment :
       std::span(reinterpret_cast<const ElfW(Phdr)*>(file + __ehdr_start.e_phoff), __ehdr_start.e_phnum)) {
    if (segment.p_type != PT_NOTE) continue;
    for (const unsigned char byte : std::span(file + segment.p_vaddr, segment.p_memsz))
      hash = (hash ^ byte) * 0x100000001b3U;
  }
  return static_cast<std::int64_t>(hash >> 1U);
}

}  // namespace sadvise::preload
