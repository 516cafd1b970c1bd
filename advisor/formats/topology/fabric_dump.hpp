#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "models/core/text_file.hpp"
#include "models/network/graph/topology.hpp"

namespace sadvise {

/// What a dump of an InfiniBand fabric lists, in whichever form.
struct FabricDump {
  enum class Kind { adapter, fabric_switch, router };

  struct Port {
    /// The key of the device at the other end, and its port.
    std::string peer;
    std::uint32_t peer_port = 0;
    double mb_s = 0;
    std::size_t line = 0;
  };

  struct Device {
    Kind kind = Kind::adapter;
    /// 0 in a hand-written file that has only names.
    std::uint64_t guid = 0;
    std::string description;
    std::size_t line = 0;
    /// Those with a cable, by number.
    std::map<std::uint32_t, Port> ports;
  };

  /// By the name under which others refer to them.
  std::map<std::string, Device> devices;
};

/// The data rate of a link such as "4xQDR".
std::optional<double> link_mb_s(std::string_view width_and_speed);

/// Joins the devices, with switches in the order of their GUIDs. A cable that only one end lists is an Error,
/// since the dump is then cut short, and so is a fabric in pieces.
Topology build_fabric(const TextFile& file, const FabricDump& dump);

}  // namespace sadvise
