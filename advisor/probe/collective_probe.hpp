#pragma once

#include <span>
#include <string_view>

#include "advisor/probe/world.hpp"

namespace sadvise::probe {

inline constexpr std::string_view preloaded_collective_task = "preloaded-collective";

/// For `sadvise-probe collective PRELOAD TABLE ARGUMENT...`, before MPI starts: runs the program anew with
/// the task above and those arguments, under the preload and with the text TABLE as its table.
[[noreturn]] void restart_with_preload(std::span<char*> command);

/// The arguments are LIBRARY SECONDS CASE..., and a case is COLLECTIVE:BYTES:library or
/// COLLECTIVE:BYTES:preload. Until SECONDS have passed, rank 0 prints "timed INDEX SECONDS STANDARD_ERROR"
/// for each case that ran as asked.
void probe_collective(const World& world, std::span<char*> arguments);

}  // namespace sadvise::probe
