#include "advisor/formats/measurements/sysfs_ports.hpp"

#include <algorithm>
#include <fstream>

#include "advisor/formats/text/scanner.hpp"
#include "advisor/formats/topology/fabric_dump.hpp"

// The files are described in the kernel's Documentation/ABI: stable/sysfs-class-infiniband,
// testing/sysfs-class-net and testing/sysfs-class-net-statistics.

namespace sadvise {
namespace {

namespace fs = std::filesystem;

/// Empty if it cannot be read, as `speed` and `carrier` cannot while a device is switched off.
std::string attribute(const fs::path& file) {
  std::string line;
  std::ifstream stream(file);
  std::getline(stream, line);
  return std::string(trimmed(line));
}

bool is_present(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code failed;
  for (fs::directory_iterator entry(folder, failed); !failed && entry != fs::directory_iterator();
       entry.increment(failed))
    entries.push_back(entry->path());
  std::ranges::sort(entries);
  return entries;
}

PortCounters counters_in(const fs::path& folder,
                         std::initializer_list<std::pair<PortCounter, const char*>> files) {
  PortCounters counters;
  for (const auto& [counter, file] : files) {
    if (const auto total = parse_count(attribute(folder / file))) counters.emplace(counter, *total);
  }
  return counters;
}

/// From "100 Gb/sec (4X EDR)". That figure counts the line code at some speeds, so the name is used where it
/// is known. Older kernels give no name for SDR.
std::optional<double> infiniband_mb_s(const std::string& rate) {
  Scanner scanner(rate);
  const double gb_s = parse_number(scanner.word()).value_or(0);
  scanner.word();
  std::string name(scanner.between('(', ')').value_or(""));
  std::erase(name, ' ');
  if (gb_s <= 0) return std::nullopt;
  return link_mb_s(name.ends_with('X') ? name + "SDR" : name).value_or(gb_s * 125);
}

/// The files say "4: ACTIVE" and "5: LinkUp". A port stays in INIT or ARMED until a subnet manager sets it
/// up.
PortState infiniband_state(const fs::path& port) {
  const std::string logical = attribute(port / "state");
  if (logical.starts_with("4:")) return PortState::up;
  if (!logical.starts_with("1:")) return PortState::waiting;
  return attribute(port / "phys_state").starts_with("3:") ? PortState::disabled : PortState::down;
}

PortReading infiniband_port(const fs::path& device, const fs::path& port, std::string name) {
  PortReading reading{std::move(name), PortKind::infiniband, attribute(device / "node_guid"),
                      infiniband_state(port)};
  if (reading.state == PortState::up) reading.mb_s = infiniband_mb_s(attribute(port / "rate"));
  constexpr double bytes_per_word = 4;
  if (const auto words = parse_number(attribute(port / "counters/port_xmit_data")))
    reading.sent_bytes = bytes_per_word * *words;
  // The other counters grow with congestion, or with faults and settings elsewhere in the fabric.
  reading.counters =
      counters_in(port / "counters", {{PortCounter::link_downs, "link_downed"},
                                      {PortCounter::link_recoveries, "link_error_recovery"},
                                      {PortCounter::symbol_errors, "symbol_error"},
                                      {PortCounter::integrity_errors, "local_link_integrity_errors"},
                                      {PortCounter::damaged_packets, "port_rcv_errors"}});
  return reading;
}

PortState ethernet_state(const fs::path& device) {
  constexpr std::uint64_t switched_on = 0x1;  // IFF_UP
  if ((parse_hex(attribute(device / "flags")).value_or(switched_on) & switched_on) == 0)
    return PortState::disabled;
  const std::string carrier = attribute(device / "carrier");
  const std::string state = attribute(device / "operstate");
  if (carrier == "0" || is_one_of(state, {"down", "lowerlayerdown"})) return PortState::down;
  return state == "up" || (state == "unknown" && carrier == "1") ? PortState::up : PortState::waiting;
}

PortReading ethernet_port(const fs::path& device) {
  PortReading reading{device.filename(), PortKind::ethernet, attribute(device / "ifindex"),
                      ethernet_state(device)};
  // A driver that does not know the speed gives -1, in some releases as an unsigned number.
  const std::uint64_t megabits = parse_count(attribute(device / "speed")).value_or(0);
  if (reading.state == PortState::up && megabits > 0 && megabits != UINT16_MAX && megabits < UINT32_MAX)
    reading.mb_s = static_cast<double>(megabits) / 8;
  reading.sent_bytes = parse_number(attribute(device / "statistics/tx_bytes"));
  reading.is_redundant = is_present(device / "bonding_slave");
  // rx_errors and rx_dropped also count what a busy host has no room for.
  reading.counters = counters_in(device, {{PortCounter::link_downs, "carrier_down_count"},
                                          {PortCounter::damaged_packets, "statistics/rx_crc_errors"},
                                          {PortCounter::received_packets, "statistics/rx_packets"}});
  return reading;
}

bool has_own_ethernet_cable(const fs::path& device) {
  std::error_code no_link;
  const bool is_ethernet = attribute(device / "type") == "1";  // ARPHRD_ETHER
  // Such as "pf0vf1": the switch's side of a virtual function.
  const bool is_representor = contains(attribute(device / "phys_port_name"), "pf");
  return is_ethernet && is_present(device / "device") && !is_present(device / "device/physfn") &&
         !is_representor && !is_present(device / "wireless") &&
         fs::read_symlink(device / "device/subsystem", no_link).filename() != "usb";
}

}  // namespace

bool is_port_named(const std::string& port, const std::vector<std::string>& names) {
  return std::ranges::count(names, port) + std::ranges::count(names, port.substr(0, port.find(':'))) > 0;
}

std::vector<PortReading> read_ports(const fs::path& sysfs, const std::vector<std::string>& names) {
  std::vector<PortReading> readings;
  for (const fs::path& device : entries_of(sysfs / "class/infiniband")) {
    for (const fs::path& port : entries_of(device / "ports")) {
      const std::string name = device.filename().string() + ':' + port.filename().string();
      if (names.empty()
              ? attribute(port / "link_layer") != "Ethernet" && !is_present(device / "device/physfn")
              : is_port_named(name, names))
        readings.push_back(infiniband_port(device, port, name));
    }
  }
  for (const fs::path& device : entries_of(sysfs / "class/net")) {
    if (names.empty() ? has_own_ethernet_cable(device) : is_port_named(device.filename(), names))
      readings.push_back(ethernet_port(device));
  }
  for (PortReading& reading : readings) {
    if (!names.empty()) reading.sent_bytes.reset();
  }
  return readings;
}

}  // namespace sadvise
