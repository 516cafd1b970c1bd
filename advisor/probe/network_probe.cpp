#include "advisor/probe/network_probe.hpp"

#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <span>
#include <thread>

#include "advisor/formats/probe_lines.hpp"
#include "models/statistics/sample.hpp"

namespace sadvise::probe {
namespace {

/// Large enough that latency and a switch's buffers hardly count.
constexpr int loaded_bytes = 1 << 20;
constexpr int max_stream_bytes = 16 << 20;

/// A timing ends when its 95% interval is within this share of it, or else at its time limit.
constexpr double wanted_precision = 0.025;
constexpr std::size_t least_repeats = 3;
constexpr std::size_t most_repeats = 100;
constexpr double loaded_time_limit_seconds = 0.3;
constexpr double empty_time_limit_seconds = 0.02;
constexpr double stream_seconds = 0.25;
constexpr std::size_t streams = 5;

enum Tag { data_tag, stop_tag, reply_tag, start_tag, result_tag };

/// The fastest, with the standard error of the median: whatever disturbs a transfer only makes it longer.
Estimate undisturbed(const std::vector<double>& seconds) {
  return {std::ranges::min(seconds), robust_center(seconds).uncertainty};
}

/// Spins, as MPI does, only while a nap would show in the timing. Where nodes share processors, ranks that
/// spin through a slow transfer hold up each other's.
void complete(std::span<MPI_Request> requests, MPI_Status* statuses) {
  constexpr double spin_seconds = 0.005;
  const double start = MPI_Wtime();
  for (int done = 0;
       MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, statuses) == MPI_SUCCESS &&
       done == 0;) {
    if (MPI_Wtime() - start > spin_seconds) std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
}

class Prober {
 public:
  explicit Prober(const World& world) : world_(world), buffer_(max_stream_bytes) {}

  /// Plays this rank's part in the experiment, if it has one. The first node's rank returns the observations.
  std::vector<Observation> run(const Experiment& experiment) {
    std::vector<int> ranks;
    for (const std::string& node : experiment.nodes) ranks.push_back(world_.rank_on(node));
    const std::size_t part = std::ranges::find(ranks, world_.rank()) - ranks.begin();
    if (part == ranks.size()) return {};

    if (experiment.kind == ExperimentKind::crossing) {
      if (part == 0) return {{experiment, loaded_bytes, lead_crossing(ranks)}};
      if (part % 2 == 0) follow_crossing(ranks.front(), ranks[part + 1]);
      if (part % 2 == 1) answer(ranks[part - 1]);
      return {};
    }
    if (part > 0) {
      answer(ranks.front());
      return {};
    }
    const std::span<const int> peers(ranks.begin() + 1, ranks.end());
    exchange(peers, 0);  // opens the connections
    const Estimate before = time_exchange(peers, 0, empty_time_limit_seconds);
    const Estimate loaded = time_exchange(peers, loaded_bytes, loaded_time_limit_seconds);
    // Twice, since one busy moment can spoil so short a timing, and the rate is taken from the difference.
    const Estimate empty =
        std::ranges::min(before, time_exchange(peers, 0, empty_time_limit_seconds), {}, &Estimate::value);
    for (const int peer : peers) signal(peer, stop_tag);
    return {{experiment, 0, empty}, {experiment, loaded_bytes, loaded}};
  }

 private:
  static void signal(int peer, Tag tag) { MPI_Send(nullptr, 0, MPI_BYTE, peer, tag, MPI_COMM_WORLD); }
  static void await(int peer, Tag tag) {
    MPI_Recv(nullptr, 0, MPI_BYTE, peer, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }

  void answer(int initiator) {
    while (true) {
      MPI_Status status;
      MPI_Request request = MPI_REQUEST_NULL;
      MPI_Irecv(buffer_.data(), max_stream_bytes, MPI_BYTE, initiator, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
      complete({&request, 1}, &status);
      if (status.MPI_TAG == stop_tag) return;
      signal(initiator, reply_tag);
    }
  }

  /// Sends to every peer at once and waits for their replies; returns the seconds that took.
  double exchange(std::span<const int> peers, int bytes) {
    std::vector<MPI_Request> requests(2 * peers.size());
    const double start = MPI_Wtime();
    for (std::size_t index = 0; index < peers.size(); ++index) {
      MPI_Isend(buffer_.data(), bytes, MPI_BYTE, peers[index], data_tag, MPI_COMM_WORLD,
                &requests[2 * index]);
      MPI_Irecv(nullptr, 0, MPI_BYTE, peers[index], reply_tag, MPI_COMM_WORLD, &requests[2 * index + 1]);
    }
    complete(requests, MPI_STATUSES_IGNORE);
    return MPI_Wtime() - start;
  }

  Estimate time_exchange(std::span<const int> peers, int bytes, double time_limit_seconds) {
    const double give_up = MPI_Wtime() + time_limit_seconds;
    std::vector<double> seconds;
    while (true) {
      seconds.push_back(exchange(peers, bytes));
      if (seconds.size() < least_repeats) continue;
      const Estimate average = mean(seconds);
      const double half_width =
          student_t(0.95, static_cast<double>(seconds.size() - 1)) * average.uncertainty;
      if (half_width <= wanted_precision * average.value || seconds.size() == most_repeats ||
          MPI_Wtime() > give_up) {
        return undisturbed(seconds);
      }
    }
  }

  /// Sends for stream_seconds, and returns the bytes that arrived. A message doubles until it takes long
  /// enough for the wait for its reply not to count; it stays short beside the whole, so that all pairs end
  /// together.
  double stream(int receiver) {
    constexpr double message_seconds = stream_seconds / 100;
    const double end = MPI_Wtime() + stream_seconds;
    double sent_bytes = 0;
    for (int bytes = 64 << 10; MPI_Wtime() < end;) {
      sent_bytes += bytes;
      if (exchange({&receiver, 1}, bytes) < message_seconds) bytes = std::min(2 * bytes, max_stream_bytes);
    }
    return sent_bytes;
  }

  void follow_crossing(int leader, int receiver) {
    exchange({&receiver, 1}, 0);
    signal(leader, start_tag);
    for (std::size_t repeat = 0; repeat < streams; ++repeat) {
      await(leader, start_tag);
      const double sent_bytes = stream(receiver);
      MPI_Send(&sent_bytes, 1, MPI_DOUBLE, leader, result_tag, MPI_COMM_WORLD);
    }
    signal(receiver, stop_tag);
  }

  Estimate lead_crossing(const std::vector<int>& ranks) {
    std::vector<int> followers;
    for (std::size_t sender = 2; sender < ranks.size(); sender += 2) followers.push_back(ranks[sender]);
    exchange({&ranks[1], 1}, 0);
    for (const int follower : followers) await(follower, start_tag);

    std::vector<double> seconds;
    while (seconds.size() < streams) {
      const double start = MPI_Wtime();
      for (const int follower : followers) signal(follower, start_tag);
      double total_bytes = stream(ranks[1]);
      for (const int follower : followers) {
        double sent_bytes = 0;
        MPI_Recv(&sent_bytes, 1, MPI_DOUBLE, follower, result_tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        total_bytes += sent_bytes;
      }
      seconds.push_back((MPI_Wtime() - start) * loaded_bytes / total_bytes);
    }
    signal(ranks[1], stop_tag);
    return undisturbed(seconds);
  }

  const World& world_;
  std::vector<char> buffer_;
};

}  // namespace

void probe_network(const World& world, const std::vector<ProbeRound>& rounds) {
  Prober prober(world);
  for (const ProbeRound& round : rounds) {
    std::string lines;
    wait_for_all();
    for (const Experiment& experiment : round) {
      for (const Observation& observation : prober.run(experiment))
        lines += write_observation(observation) + '\n';
    }
    if (world.rank() == 0) lines.append(probe_progress_line).append("\n");
    wait_for_all();
    world.print(lines);
  }
}

}  // namespace sadvise::probe
