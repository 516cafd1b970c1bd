#pragma once

#include <string>

#include "advisor/protocol/codec.hpp"
#include "models/core/text_file.hpp"

namespace sadvise::protocol {

/// The output of mpiGraph, of OSU's point-to-point tests, or of nccl-tests.
struct ImportBenchmark {
  static constexpr const char* path = "/v1/import/benchmark";
  using Reply = Done;

  TextFile file;
  /// A hostlist, or empty where the file names the nodes.
  std::string nodelist;
};

}  // namespace sadvise::protocol
