#include "advisor/probe/emulated_job.hpp"

#include <fmt/core.h>
#include <mpi.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <iostream>
#include <thread>

#include "advisor/formats/measurements/load_lines.hpp"
#include "models/statistics/sensitivity.hpp"

namespace sadvise::probe {
namespace {

constexpr int message_bytes = 1 << 20;
/// A burst of exchanges lasts this long on a quiet network, so that the pause between two hardly counts.
constexpr double burst_seconds = 0.1;
constexpr double timing_seconds = 0.6;
constexpr double resting_cycle_seconds = 0.02;
/// A rank busy-waits this long, which is enough on a fast network, and then sleeps between polls. That frees
/// the processor where several nodes are emulated on one machine.
constexpr double job_spin_seconds = 0.001;
constexpr double poll_interval_seconds = 0.0005;

void sleep_for(double seconds) { std::this_thread::sleep_for(std::chrono::duration<double>(seconds)); }

void await(MPI_Request& request) {
  const double spin_until = MPI_Wtime() + job_spin_seconds;
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0;) {
    if (MPI_Wtime() > spin_until) sleep_for(poll_interval_seconds);
  }
}

double from_rank_zero(double value) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibcast(&value, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD, &request);
  await(request);
  return value;
}

class Exchange {
 public:
  Exchange(const World& world, const std::vector<std::string>& nodes)
      : out_(message_bytes), in_(message_bytes) {
    const std::size_t count = nodes.size();
    for (std::size_t index = 0; index < count; ++index) {
      if (world.rank_on(nodes[index]) != world.rank()) continue;
      receiver_ = world.rank_on(nodes[(index + count / 2) % count]);
      sender_ = world.rank_on(nodes[(index + count - count / 2) % count]);
    }
    repeat(1);  // opens the connections
  }

  void repeat(int times) {
    for (int time = 0; time < times; ++time) {
      std::array<MPI_Request, 2> requests{};
      MPI_Irecv(in_.data(), message_bytes, MPI_BYTE, sender_, 0, MPI_COMM_WORLD, requests.data());
      MPI_Isend(out_.data(), message_bytes, MPI_BYTE, receiver_, 0, MPI_COMM_WORLD, &requests[1]);
      std::ranges::for_each(requests, await);
    }
  }

  /// The same on every rank.
  double mean_seconds(double least_total_seconds) {
    wait_for_all();
    const double start = MPI_Wtime();
    for (int done = 0, more = 1;; more = 1 + done / 2) {
      repeat(more);
      done += more;
      const double seconds = from_rank_zero(MPI_Wtime() - start);
      if (seconds >= least_total_seconds) return seconds / done;
    }
  }

 private:
  std::vector<char> out_;
  std::vector<char> in_;
  int receiver_ = MPI_PROC_NULL;
  int sender_ = MPI_PROC_NULL;
};

void answer(const World& world, double seconds) {
  if (world.rank() == 0) std::cout << fmt::format("{}{}\n", load_answer_mark, seconds) << std::flush;
}

constexpr double no_new_load = -1;
constexpr double end_of_input = -2;

/// The load on the next line of rank 0's standard input, or else `no_new_load` or `end_of_input`. The command
/// sends a line only after the last was answered, so none can be hidden from poll in std::cin's buffer.
double next_load(const World& world) {
  double new_load = no_new_load;
  if (pollfd input{STDIN_FILENO, POLLIN, 0}; world.rank() == 0 && poll(&input, 1, 0) > 0) {
    std::string line;
    std::getline(std::cin, line);
    new_load = parse_number(line).value_or(end_of_input);
  }
  return from_rank_zero(new_load);
}

}  // namespace

void emulate_job(const World& world, const std::vector<std::string>& nodes) {
  Exchange exchange(world, nodes);
  const double quiet_seconds = exchange.mean_seconds(burst_seconds);
  const int burst = static_cast<int>(std::ceil(burst_seconds / quiet_seconds));
  double load = 0;
  for (double new_load = no_new_load; new_load != end_of_input; new_load = next_load(world)) {
    if (new_load >= 0) {
      load = new_load;
      answer(world, quiet_seconds);
    }
    if (load > 0) exchange.repeat(burst);
    sleep_for(load > 0 ? compute_seconds_for_load(burst * quiet_seconds, load) : resting_cycle_seconds);
  }
}

void time_exchange(const World& world, const std::vector<std::string>& nodes) {
  answer(world, Exchange(world, nodes).mean_seconds(timing_seconds));
}

}  // namespace sadvise::probe
