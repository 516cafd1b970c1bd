#pragma once

#include <cstdint>
#include <vector>

namespace sadvise {

/// The linear forwarding table of an InfiniBand switch.
struct ForwardingTable {
  static constexpr std::uint8_t no_port = 255;

  std::uint64_t switch_guid = 0;
  /// By destination LID, the port that packets leave by. Port 0 is the switch itself.
  std::vector<std::uint8_t> ports;

  bool operator==(const ForwardingTable&) const = default;
};

}  // namespace sadvise
