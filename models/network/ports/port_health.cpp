#include "models/network/ports/port_health.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace sadvise {
namespace {

constexpr UnixTime window_seconds = 3600;
/// A burst has one cause, such as a switch that restarts. A fault goes on for longer.
constexpr UnixTime burst_seconds = 120;
/// More than a cabled but unused port sends in months, to announce itself.
constexpr double used_port_bytes = 100e6;
/// A cut-through switch passes on the frames that any other cable has damaged, so each node gets a few.
constexpr double tolerated_damaged_share = 1e-4;
/// Rates come in steps of a fifth or more.
constexpr double same_rate_share = 0.95;

/// Growth within the window that makes a fault. The figures are chosen by judgement.
struct CounterLimit {
  PortCounter counter;
  const char* events;
  /// If it lasts longer than a burst.
  double count;
  /// Even in a burst. 0 for never.
  double burst_count;
};

constexpr std::array counter_limits{
    // Maintenance makes a few: each restart of the switch, and each change of an adapter's settings.
    CounterLimit{PortCounter::link_downs, "link-downs", 5, 10},
    CounterLimit{PortCounter::link_recoveries, "link recoveries", 10, 0},
    // One bit error in 10^12 makes 1,440 an hour at 400 Gb/s.
    CounterLimit{PortCounter::symbol_errors, "symbol errors", 2000, 0},
    CounterLimit{PortCounter::integrity_errors, "integrity errors", 5, 0},
    CounterLimit{PortCounter::damaged_packets, "damaged packets", 100, 0}};

/// A counter that has fallen was reset, or misread. It is forgotten, so that a return to its old value is not
/// taken for growth.
PortCounters take_growth(const PortCounters& present, PortCounters& last) {
  PortCounters growth;
  PortCounters next = present;
  for (const auto& [counter, total] : present) {
    if (!last.contains(counter)) continue;
    if (total < last.at(counter)) next.erase(counter);
    if (total > last.at(counter)) growth[counter] = total - last.at(counter);
  }
  last = std::move(next);
  return growth;
}

void remember_growth(const PortReading& port, UnixTime now, PortMemory& memory) {
  PortCounters growth = take_growth(port.counters, memory.counters);
  const auto packets = static_cast<double>(growth[PortCounter::received_packets]);
  if (port.kind == PortKind::ethernet &&
      static_cast<double>(growth[PortCounter::damaged_packets]) < tolerated_damaged_share * packets)
    growth[PortCounter::damaged_packets] = 0;
  // Errors are normal while a link goes down or comes up.
  const bool was_steady =
      port.state == PortState::up && !memory.was_amiss && growth[PortCounter::link_downs] == 0;
  const double share_in_window = static_cast<double>(window_seconds) /
                                 static_cast<double>(std::max(now - memory.read_at, window_seconds));
  for (const CounterLimit& limit : counter_limits) {
    if (growth[limit.counter] > 0 && (was_steady || limit.counter == PortCounter::link_downs))
      memory.growth.push_back(
          {now, limit.counter, share_in_window * static_cast<double>(growth[limit.counter])});
  }
  // A little longer than the window, so that hourly checks see two spells of growth.
  std::erase_if(memory.growth, [&](const auto& each) {
    return each.at > now || now - each.at > window_seconds + burst_seconds;
  });
  memory.read_at = now;
}

struct Remark {
  std::string text;
  bool is_fault = false;
};

std::optional<Remark> remark_on_counter(const CounterLimit& limit, const PortMemory& memory) {
  double count = 0;
  std::optional<UnixTime> first_at;
  UnixTime last_at = 0;
  for (const PortMemory::Growth& each : memory.growth) {
    if (each.counter != limit.counter) continue;
    count += each.count;
    first_at = first_at.value_or(each.at);
    last_at = each.at;
  }
  if (count < limit.count) return std::nullopt;
  return Remark{
      fmt::format("had {:.0f} {} in an hour", count, limit.events),
      last_at - *first_at >= burst_seconds || (limit.burst_count > 0 && count >= limit.burst_count)};
}

/// What is amiss with the link as it is now.
std::optional<std::string> link_problem(const PortReading& port, const PortMemory& memory,
                                        const DumpedRates& dumped) {
  if (port.state == PortState::down) return "is down";
  if (port.state != PortState::up || !port.mb_s) return std::nullopt;
  const double expected = std::max(memory.best_mb_s, std::min(dumped.own_mb_s, dumped.peers_mb_s));
  if (*port.mb_s >= same_rate_share * expected) return std::nullopt;
  return fmt::format("runs at {:.0f} MB/s, and ran at {:.0f}", *port.mb_s, expected);
}

std::vector<Remark> remarks_on(const PortReading& port, const DumpedRates& dumped, PortMemory& memory) {
  std::vector<Remark> remarks;
  // A link may be caught while it restarts, so it takes two checks in a row.
  const auto problem = link_problem(port, memory, dumped);
  if (problem)
    remarks.push_back({*problem + (memory.was_amiss ? "" : ", for the first time"), memory.was_amiss});
  memory.was_amiss = problem.has_value();
  if (port.state == PortState::waiting) remarks.push_back({"has a link, but is not active"});
  // It may be an older adapter.
  if (!problem && port.state == PortState::up && port.mb_s &&
      *port.mb_s < same_rate_share * dumped.peers_mb_s)
    remarks.push_back(
        {fmt::format("runs at {:.0f} MB/s, and its peers at {:.0f}", *port.mb_s, dumped.peers_mb_s)});
  for (const CounterLimit& limit : counter_limits) {
    if (auto remark = remark_on_counter(limit, memory)) remarks.push_back(std::move(*remark));
  }
  return remarks;
}

/// The busiest port of a kind is in use however little it has sent, as just after a boot.
bool carries_traffic(const PortReading& port, const std::vector<PortReading>& all) {
  double most = 0;
  for (const PortReading& other : all) {
    if (other.kind == port.kind) most = std::max(most, other.sent_bytes.value_or(0));
  }
  return port.state == PortState::up &&
         (!port.sent_bytes || *port.sent_bytes >= std::min(used_port_bytes, most / 2));
}

/// The port that a dump's rates are about. Null while a faster one may yet come up.
const PortReading* fastest_infiniband_port(const std::vector<PortReading>& readings) {
  const PortReading* fastest = nullptr;
  for (const PortReading& port : readings) {
    if (port.kind != PortKind::infiniband) continue;
    if (port.state == PortState::waiting || (port.state == PortState::up && !port.mb_s)) return nullptr;
    if (port.state == PortState::up && (fastest == nullptr || port.mb_s > fastest->mb_s)) fastest = &port;
  }
  return fastest;
}

PortMemory& memory_of(const PortReading& port, UnixTime now, std::vector<PortMemory>& memories) {
  auto memory = std::ranges::find(memories, port.name, &PortMemory::name);
  if (memory == memories.end()) memory = memories.emplace(memory);
  if (memory->name != port.name || memory->identity != port.identity || port.state == PortState::disabled)
    *memory = {port.name, port.identity, now};
  return *memory;
}

}  // namespace

std::vector<PortHealth> judge_ports(const std::vector<PortReading>& readings, const DumpedRates& dumped,
                                    UnixTime now, std::vector<PortMemory>& memories) {
  const PortReading* const fastest = fastest_infiniband_port(readings);
  std::vector<PortHealth> all;
  for (const PortReading& port : readings) {
    PortMemory& memory = memory_of(port, now, memories);
    remember_growth(port, now, memory);
    memory.is_in_use = memory.is_in_use || carries_traffic(port, readings);
    PortHealth& health = all.emplace_back(PortHealth{port.name, port.state, port.mb_s, memory.is_in_use});
    if (!memory.is_in_use) {
      memory.growth.clear();
      continue;
    }
    std::vector<std::string> texts;
    for (const auto& [text, is_fault] : remarks_on(port, &port == fastest ? dumped : DumpedRates{}, memory)) {
      texts.push_back(text);
      health.is_faulty = health.is_faulty || (is_fault && !port.is_redundant);
    }
    health.finding = fmt::format("{}", fmt::join(texts, " and "));
    if (port.state == PortState::up) memory.best_mb_s = std::max(memory.best_mb_s, port.mb_s.value_or(0));
  }
  return all;
}

}  // namespace sadvise
