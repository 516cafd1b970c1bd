#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "models/schedules/collective.hpp"

namespace sadvise {

/// Holds from `min_bytes` up to the next rule's.
struct Rule {
  std::uint64_t min_bytes = 0;
  /// The library's name for it, or "default".
  std::string algorithm;
  std::uint32_t segment_bytes = 0;

  bool operator==(const Rule&) const = default;
};

/// What a library is told about one collective.
struct Hint {
  Collective collective = Collective::bcast;
  /// Ascending, from 0 bytes. Some libraries take just one.
  std::vector<Rule> rules;
  /// One line for people: "bcast: pipeline in 8 KiB segments from 32 KiB".
  std::string summary;
  LibraryName library;

  bool operator==(const Hint&) const = default;
};

}  // namespace sadvise
