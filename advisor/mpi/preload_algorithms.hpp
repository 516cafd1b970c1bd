#pragma once

#include "advisor/mpi/library.hpp"
#include "models/schedules/call_table.hpp"

namespace sadvise {

/// From this size on the default stays: byte counts overflow an int, and only the library's default
/// algorithms are well tested there. The round-optimal broadcast is made for such sizes, and is the
/// exception.
inline constexpr std::uint64_t max_advised_bytes = std::uint64_t{1} << 31U;

/// What questions and probes take a collective's operands to be: data, or for a reduction sums of doubles.
constexpr Operands usual_operands(Collective collective) {
  const bool reduces = collective == Collective::reduce || collective == Collective::allreduce ||
                       collective == Collective::reduce_scatter;
  return reduces ? Operands::floats : Operands::data;
}

/// One of the schedules that the preload runs itself, on any library. Its `name` is the one in timings, and
/// its `schedule` that among the ranks which take part: all, or one leader for each node.
struct PreloadAlgorithm : Algorithm {
  Method method = Method::linear;
  bool by_node = false;
  /// The sizes of the calls that it may take.
  Bounds bytes;
  /// The schedules of the libraries' algorithms that send the same messages.
  std::array<Schedule (*)(const Call&), 2> namesakes{};

  /// The library's algorithm that it mirrors, or null. A timing of either is evidence for the other.
  const Algorithm* namesake_in(const MpiLibrary& library) const;
  /// For people: its namesake's name if it is one with that, else a name that the library does not use.
  std::string_view name_beside(const MpiLibrary& library) const;
};

std::span<const PreloadAlgorithm> preload_algorithms();

/// By its name with or without the prefix. Null if there is none.
const PreloadAlgorithm* find_preload_algorithm(Collective collective, std::string_view name);

/// The library's algorithm of that name, or else the preload's. An unknown name is an Error that lists the
/// known ones.
const Algorithm& parse_any_algorithm(const MpiLibrary& library, Collective collective, std::string_view name);

}  // namespace sadvise
