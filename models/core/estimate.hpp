#pragma once

#include <cstdint>
#include <optional>

#include "models/core/names.hpp"

namespace sadvise {

/// Seconds since 1970-01-01 UTC, which is Slurm's own resolution.
using UnixTime = std::int64_t;

/// A value with its standard error, in the value's unit.
struct Estimate {
  double value = 0;
  double uncertainty = 0;

  bool operator==(const Estimate&) const = default;
};

/// Where a figure comes from. A borrowed one is the median of measured peers.
enum class Source { configured, borrowed, imported, probed, learned };
constexpr auto names_of(Source) {
  return std::array{"configured", "borrowed", "imported", "probed", "learned"};
}

/// A parameter of the cluster model, with its standard error, its source and its age.
struct Figure {
  double value = 0;
  double uncertainty = 0;
  Source source = Source::configured;
  std::optional<UnixTime> measured_at;

  bool measured() const { return source != Source::configured && source != Source::borrowed; }
};

}  // namespace sadvise
