#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "models/network/ports/port_health.hpp"

namespace sadvise {

/// Reads class/infiniband and class/net under `sysfs`, and opens no socket. It gives the ports that have a
/// cable of their own: no virtual devices, virtual functions, or USB and wireless adapters. A RoCE port
/// appears once, as Ethernet. What cannot be read is left out.
///
/// With `names`, it gives just those, virtual or not, and as used. "mlx5_0" stands for all of that adapter's
/// ports.
std::vector<PortReading> read_ports(const std::filesystem::path& sysfs,
                                    const std::vector<std::string>& names = {});

/// Whether one of such names stands for the port.
bool is_port_named(const std::string& port, const std::vector<std::string>& names);

}  // namespace sadvise
