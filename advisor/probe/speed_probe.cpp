#include "advisor/probe/speed_probe.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <fstream>
#include <functional>
#include <latch>
#include <numeric>
#include <thread>

#include "advisor/formats/measurements/probe_lines.hpp"
#include "advisor/formats/text/text.hpp"

namespace sadvise::probe {
namespace {

/// Two periods of a cgroup's CPU quota, so that such a limit shows.
constexpr std::chrono::milliseconds arithmetic_time{200};
constexpr std::chrono::milliseconds memory_time{100};
/// Beyond the caches of most nodes, and within any job's memory.
constexpr std::size_t memory_bytes_of_node = std::size_t{512} << 20U;
constexpr std::size_t max_memory_bytes_of_cpu = std::size_t{64} << 20U;

/// A disturbance only slows a node, so its best pass counts. Passes go on while a node lags by this much.
constexpr double lag_factor = 1.1;
constexpr int least_speed_passes = 3;
constexpr int most_speed_passes = 10;

/// Repeats `piece`, which returns the work that it did, and gives the work of a second.
double work_per_second(std::chrono::milliseconds duration, const std::function<double()>& piece) {
  const auto start = std::chrono::steady_clock::now();
  double work = 0;
  std::chrono::duration<double> elapsed{};
  while ((elapsed = std::chrono::steady_clock::now() - start) < duration) work += piece();
  return work / elapsed.count();
}

double operations_per_second() {
  constexpr int steps = 20'000;
  std::array<double, 8> chains{1, 2, 3, 4, 5, 6, 7, 8};
  volatile double factor = 0.5;  // so that the compiler cannot work out the loop
  return work_per_second(arithmetic_time, [&] {
    const double scale = factor;
    std::array<double, chains.size()> values = chains;
    for (int step = 0; step < steps; ++step) {
      for (double& value : values) value = value * scale + 1;
    }
    chains = values;
    return 2.0 * steps * chains.size();
  });
}

/// It copies one half of the buffer to the other, a piece at a time.
double memory_bytes_per_second(std::vector<char>& buffer) {
  const std::ptrdiff_t half = std::ssize(buffer) / 2;
  const std::ptrdiff_t piece = std::min<std::ptrdiff_t>(half, 256 << 10);
  std::ptrdiff_t offset = 0;
  return work_per_second(memory_time, [&] {
    if (offset + piece > half) offset = 0;
    std::copy_n(buffer.begin() + offset, piece, buffer.begin() + half + offset);
    offset += piece;
    return 2.0 * static_cast<double>(piece);
  });
}

std::vector<int> allowed_cpus() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
    throw Error("cannot tell which CPUs this node allows");
  std::vector<int> cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &allowed)) cpus.push_back(cpu);
  }
  return cpus;
}

void bind_thread_to(int cpu) {
  cpu_set_t only;
  CPU_ZERO(&only);
  CPU_SET(cpu, &only);
  sched_setaffinity(0, sizeof only, &only);  // if it fails, the kernel places the thread
}

class SpeedTimer {
 public:
  explicit SpeedTimer(std::string node) : best_{.node = std::move(node)} {}

  void run_pass() {
    std::vector<double> operations(cpus_.size());
    std::vector<double> bytes(cpus_.size());
    std::latch ready(std::ssize(cpus_));
    std::vector<std::thread> threads;
    threads.reserve(cpus_.size());
    for (std::size_t index = 0; index < cpus_.size(); ++index) {
      threads.emplace_back([&, index] {
        bind_thread_to(cpus_[index]);
        // Touched first by this thread, so that it lies in the memory next to its CPU.
        buffers_[index].resize(std::min(memory_bytes_of_node / cpus_.size(), max_memory_bytes_of_cpu), 1);
        ready.arrive_and_wait();
        operations[index] = operations_per_second();
        bytes[index] = memory_bytes_per_second(buffers_[index]);
      });
    }
    for (std::thread& thread : threads) thread.join();
    // Each CPU keeps its own best, since on many CPUs some thread is disturbed in every pass.
    std::ranges::transform(operations, best_of_cpu_, best_of_cpu_.begin(), std::ranges::max);
    best_.operations_per_second = std::ranges::min(best_of_cpu_);
    best_.memory_bytes_per_second =
        std::max(best_.memory_bytes_per_second, std::accumulate(bytes.begin(), bytes.end(), 0.0));
  }

  const NodeSpeedReading& best() const { return best_; }

 private:
  std::vector<int> cpus_ = allowed_cpus();
  std::vector<std::vector<char>> buffers_ = std::vector<std::vector<char>>(cpus_.size());
  std::vector<double> best_of_cpu_ = std::vector<double>(cpus_.size());
  NodeSpeedReading best_;
};

/// Every rank's line, on every rank.
std::vector<std::string> shared_lines(const World& world, const std::string& line) {
  return split_list(probe::from_rank_zero(world.gathered(line + '\n')), '\n');
}

/// Nodes that are containers on one machine take turns. Returns this rank's turn, and the number of turns.
std::pair<std::ptrdiff_t, std::ptrdiff_t> turn_on_machine(const World& world) {
  std::string machine = world.node();
  std::ifstream("/proc/sys/kernel/random/boot_id") >> machine;
  const std::vector<std::string> machines = shared_lines(world, machine);
  std::ptrdiff_t turns = 1;
  for (const std::string& each : machines) turns = std::max(turns, std::ranges::count(machines, each));
  return {std::count(machines.begin(), machines.begin() + world.rank(), machine), turns};
}

/// Behind the upper median of the others, against which a repair is judged.
bool some_node_lags(const std::vector<std::string>& lines) {
  return std::ranges::any_of(
      std::array{&NodeSpeedReading::operations_per_second, &NodeSpeedReading::memory_bytes_per_second},
      [&](auto per_second) {
        std::vector<double> speeds;
        speeds.reserve(lines.size());
        for (const std::string& line : lines) speeds.push_back(read_node_speed(line).value().*per_second);
        std::ranges::sort(speeds);
        return speeds.size() > 1 && speeds.front() * lag_factor < speeds[(speeds.size() + 1) / 2];
      });
}

}  // namespace

void probe_speeds(const World& world) {
  const auto [own_turn, turns] = turn_on_machine(world);
  SpeedTimer timer(world.node());
  for (int pass = 1; pass <= most_speed_passes; ++pass) {
    for (std::ptrdiff_t turn = 0; turn < turns; ++turn) {
      if (turn == own_turn) timer.run_pass();
      wait_for_all();
    }
    if (pass >= least_speed_passes && !some_node_lags(shared_lines(world, write_node_speed(timer.best()))))
      break;
  }
  world.print(write_node_speed(timer.best()) + '\n');
}

}  // namespace sadvise::probe
