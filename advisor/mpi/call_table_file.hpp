#pragma once

#include <span>
#include <string>
#include <vector>

#include "models/schedules/call_table.hpp"

namespace sadvise {

/// The rules that the preload follows if it finds itself under this library.
struct CallTable {
  LibraryName library;
  std::vector<CallRule> rules;
  /// For people, a line for each collective: "bcast: round_optimal from 256 KiB".
  std::vector<std::string> summary;
};

/// Such as "ring" or "ring_by_node".
std::string candidate_name(const CallCandidate& candidate);

/// The file that libsadvise-mpi.so reads.
std::string call_table_file(std::span<const CallTable> tables);

}  // namespace sadvise
