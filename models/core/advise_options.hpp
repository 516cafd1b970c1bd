#pragma once

#include <optional>
#include <string>

#include "models/core/names.hpp"
#include "models/core/traffic.hpp"

namespace sadvise {

/// How far advice may go. `exact` keeps every legal program right and its collectives' results bit for bit.
/// `fast` assumes commutative operations, the same datatype on all ranks, and a valid send type in place.
enum class Level { exact, fast };
constexpr auto names_of(Level) { return std::array{"exact", "fast"}; }

/// What the words of `--advise` ask for.
struct AdviseOptions {
  bool off = false;
  bool verbose = false;
  bool mpi = false;
  Level level = Level::exact;
  std::optional<Pattern> pattern;
  std::string tag;

  /// A program's imports do not show which ranks it sends to, so any new order might slow it. The user or the
  /// site must accept that risk with one of these words.
  bool permits_rank_order() const { return pattern || mpi || level == Level::fast; }
};

}  // namespace sadvise
