#include "advisor/formats/measurements/port_memory_file.hpp"

#include <fmt/core.h>

#include "advisor/formats/text/scanner.hpp"

namespace sadvise {
namespace {

template <class Value>
Value required_word(const std::optional<Value>& value) {
  if (!value) throw Error("expected a number");
  return *value;
}

UnixTime take_time(Scanner& scanner) {
  constexpr std::uint64_t year_10000 = 253'402'300'800;
  return static_cast<UnixTime>(std::min(required_word(parse_count(scanner.word())), year_10000));
}

void read_memory_line(Scanner scanner, std::vector<PortMemory>& memories) {
  const std::string_view kind = scanner.word();
  if (kind == "port") {
    memories.push_back({.name = std::string(scanner.word()),
                        .read_at = take_time(scanner),
                        .is_in_use = required_word(parse_count(scanner.word())) != 0,
                        .was_amiss = required_word(parse_count(scanner.word())) != 0,
                        .best_mb_s = required_word(parse_number(scanner.word()))});
    memories.back().identity = scanner.rest();
    return;
  }
  if (memories.empty() || !is_one_of(kind, {"total", "growth"}))
    throw Error("expected a port, a total or its growth");
  const auto counter = parse_named<PortCounter>(std::string(scanner.word()));
  if (kind == "total") {
    memories.back().counters[counter] = required_word(parse_count(scanner.word()));
  } else {
    memories.back().growth.push_back(
        {take_time(scanner), counter, required_word(parse_number(scanner.word()))});
  }
}

}  // namespace

std::string write_port_memories(const std::vector<PortMemory>& memories, const std::string& boot_id) {
  std::string text = fmt::format("boot {}\n", boot_id);
  for (const PortMemory& port : memories) {
    text += fmt::format("port {} {} {:d} {:d} {} {}\n", port.name, port.read_at, port.is_in_use,
                        port.was_amiss, port.best_mb_s, port.identity);
    for (const auto& [counter, total] : port.counters)
      text += fmt::format("total {} {}\n", name_of(counter), total);
    for (const auto& [at, counter, count] : port.growth)
      text += fmt::format("growth {} {} {}\n", name_of(counter), at, count);
  }
  return text;
}

std::vector<PortMemory> read_port_memories(const TextFile& file, const std::string& boot_id) {
  std::vector<PortMemory> memories;
  for (const Line& line : lines_of(file)) {
    if (line.number == 1 && line.text != "boot " + boot_id) return {};
    try {
      if (line.number > 1) read_memory_line(Scanner(line.text), memories);
    } catch (const Error& error) {
      throw error_at(file, line.number, error.what());
    }
  }
  return memories;
}

}  // namespace sadvise
