#pragma once

#include <string>

namespace sadvise {

/// How fast a node ran two fixed loops on all its CPUs at once.
struct NodeSpeedReading {
  std::string node;
  /// Of its slowest CPU, for which a parallel job waits.
  double operations_per_second = 0;
  /// Of all together.
  double memory_bytes_per_second = 0;
};

}  // namespace sadvise
