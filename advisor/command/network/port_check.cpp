#include "advisor/command/network/port_check.hpp"

#include <algorithm>
#include <ctime>
#include <fstream>

#include "advisor/formats/measurements/port_memory_file.hpp"
#include "advisor/formats/measurements/sysfs_ports.hpp"
#include "advisor/formats/text/text.hpp"
#include "advisor/system/files.hpp"

namespace sadvise::command {
namespace {

std::string present_boot_id() {
  std::string id;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> id;
  return id;
}

std::vector<PortMemory> load_memories(const std::filesystem::path& file, const std::string& boot_id) {
  try {
    return read_port_memories(read_text_file(file), boot_id);
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

std::vector<PortHealth> PortCheck::run(const DumpedRates& dumped) const {
  const std::string boot_id = present_boot_id();
  std::vector<PortMemory> memories =
      starts_afresh ? std::vector<PortMemory>{} : load_memories(memory_file, boot_id);
  // The dump's rates are those of the fastest port, which a list of names may leave out.
  std::vector<PortHealth> ports = judge_ports(
      read_ports(sysfs, names), names.empty() ? dumped : DumpedRates{}, std::time(nullptr), memories);
  try {
    replace_file(std::filesystem::absolute(memory_file), write_port_memories(memories, boot_id), 0644);
  } catch (const Error&) {
    // By default only root can write it. A user who runs the check by hand sees what root's last check knew.
  }

  std::vector<std::string> expected = names;
  for (const PortMemory& memory : memories) {
    if (names.empty() && memory.is_in_use) expected.push_back(memory.name);
  }
  for (const std::string& name : expected) {
    if (std::ranges::none_of(ports, [&](const PortHealth& port) { return is_port_named(port.name, {name}); }))
      ports.push_back({.name = name, .state = PortState::disabled, .finding = "is absent"});
  }
  return ports;
}

}  // namespace sadvise::command
