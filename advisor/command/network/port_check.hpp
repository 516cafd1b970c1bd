#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "models/network/ports/port_health.hpp"

namespace sadvise::command {

/// The part of `node check` that looks at the host's own ports.
struct PortCheck {
  std::filesystem::path sysfs = "/sys";
  /// Empty for all that have a cable.
  std::vector<std::string> names;
  /// Where it keeps what it has seen.
  std::filesystem::path memory_file;
  /// It takes the ports as they are now for sound.
  bool starts_afresh = false;

  /// A port that was in use or is named, and is absent, is listed as `disabled`: it may have been handed to a
  /// container. If the memory cannot be read or written, no port is blamed for that.
  std::vector<PortHealth> run(const DumpedRates& dumped) const;
};

}  // namespace sadvise::command
