#include "advisor/probe/experiments.hpp"

#include <mpi.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <deque>
#include <fstream>
#include <functional>
#include <span>
#include <thread>

#include "models/statistics/sample.hpp"

namespace sadvise::probe {
namespace {

/// Large enough that latency and a switch's buffers hardly count.
constexpr int loaded_bytes = 1 << 20;
constexpr int least_stream_bytes = 32 << 10;
constexpr int max_stream_bytes = 16 << 20;

/// A timing ends when its 95% interval is within this share of it, or else at its time limit. The limits
/// are short, since a later pass tells more than further repeats at once.
constexpr double wanted_precision = 0.025;
constexpr std::size_t least_repeats = 3;
constexpr std::size_t most_repeats = 100;
constexpr double loaded_time_limit_seconds = 0.1;
constexpr double empty_time_limit_seconds = 0.02;
/// An exchange that takes longer than this counts as slow: sleeping between polls then adds under 1% to its
/// time.
constexpr double slow_exchange_seconds = 0.02;
/// A crossing is timed after its pairs have had the time to start and to fill the queues.
constexpr double warm_up_seconds = 0.1;
constexpr double stream_seconds = 0.35;
/// Messages under way for each pair, so that a link stays full while a rank waits for a processor.
constexpr std::size_t stream_window = 8;

/// After a message with slow_data_tag, its receiver need not spin for the next.
enum Tag { data_tag, slow_data_tag, stop_tag, reply_tag, start_tag, result_tag, wait_query_tag };

/// The fastest, with the standard error of the median: whatever disturbs a transfer only makes it longer.
Estimate fastest_time(const std::vector<double>& seconds) {
  return {std::ranges::min(seconds), robust_center(seconds).uncertainty};
}

/// How long this process has been ready to run while others had the processor. 0 if the kernel does not say.
double seconds_without_processor() {
  std::uint64_t running_ns = 0;
  std::uint64_t waiting_ns = 0;
  std::ifstream("/proc/self/schedstat") >> running_ns >> waiting_ns;
  return 1e-9 * static_cast<double>(waiting_ns);
}

/// Waits for the requests. It busy-waits only for the first 5 ms, in which a sleep would distort the timing,
/// and not at all if the transfer is known to be slow. On a busy processor, a rank that busy-waits uses up
/// its time slice and then waits long for the next.
void complete(std::span<MPI_Request> requests, bool is_slow, MPI_Status* statuses = MPI_STATUSES_IGNORE) {
  const double spin_seconds = is_slow ? 0 : 0.005;
  const double start = MPI_Wtime();
  for (int done = 0;
       MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, statuses) == MPI_SUCCESS &&
       done == 0;) {
    if (MPI_Wtime() - start > spin_seconds) std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
}

class Prober {
 public:
  Prober(const World& world, std::vector<char>& buffer) : world_(world), buffer_(buffer) {
    buffer_.resize(max_stream_bytes);
  }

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
    const Estimate before = time_empty_exchange(peers);
    const Estimate loaded = fastest_time(time_exchanges(peers, loaded_bytes, loaded_time_limit_seconds));
    // Twice, since one busy moment can spoil so short a timing, and the rate is taken from the difference.
    const Estimate empty = std::ranges::min(before, time_empty_exchange(peers), {}, &Estimate::value);
    for (const int peer : peers) signal(peer, stop_tag);
    return {{experiment, 0, empty}, {experiment, loaded_bytes, loaded}};
  }

 private:
  static void signal(int peer, Tag tag) { MPI_Send(nullptr, 0, MPI_BYTE, peer, tag, MPI_COMM_WORLD); }
  static void await(int peer, Tag tag) {
    MPI_Recv(nullptr, 0, MPI_BYTE, peer, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }

  void answer(int initiator) {
    for (MPI_Status status{};;) {
      MPI_Request request = MPI_REQUEST_NULL;
      MPI_Irecv(buffer_.data(), max_stream_bytes, MPI_BYTE, initiator, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
      complete({&request, 1}, status.MPI_TAG == slow_data_tag, &status);
      if (status.MPI_TAG == stop_tag) return;
      if (status.MPI_TAG == wait_query_tag) {
        const double seconds = seconds_without_processor();
        MPI_Send(&seconds, 1, MPI_DOUBLE, initiator, result_tag, MPI_COMM_WORLD);
      } else {
        signal(initiator, reply_tag);
      }
    }
  }

  /// Starts a message and the wait for its reply, in two requests.
  void post(int peer, int bytes, bool is_slow, MPI_Request* requests) {
    MPI_Isend(buffer_.data(), bytes, MPI_BYTE, peer, is_slow ? slow_data_tag : data_tag, MPI_COMM_WORLD,
              &requests[0]);
    MPI_Irecv(nullptr, 0, MPI_BYTE, peer, reply_tag, MPI_COMM_WORLD, &requests[1]);
  }

  /// Sends to every peer at once and waits for their replies; returns the seconds that took.
  double exchange(std::span<const int> peers, int bytes, bool is_slow = false) {
    std::vector<MPI_Request> requests(2 * peers.size());
    const double start = MPI_Wtime();
    for (std::size_t index = 0; index < peers.size(); ++index) {
      post(peers[index], bytes, is_slow, &requests[2 * index]);
    }
    complete(requests, is_slow);
    return MPI_Wtime() - start;
  }

  std::vector<double> time_exchanges(std::span<const int> peers, int bytes, double time_limit_seconds) {
    const double give_up = MPI_Wtime() + time_limit_seconds;
    std::vector<double> seconds;
    while (true) {
      const bool is_slow = bytes > 0 && !seconds.empty() && std::ranges::min(seconds) > slow_exchange_seconds;
      seconds.push_back(exchange(peers, bytes, is_slow));
      // Past the time limit, a timing with data ends early, since its link may just be slow. One of empty
      // messages must have been disturbed, so it still gets its minimum of repeats.
      if (seconds.size() < least_repeats) {
        if (bytes > 0 && MPI_Wtime() > give_up) return seconds;
        continue;
      }
      const Estimate average = mean(seconds);
      const double half_width =
          student_t(0.95, static_cast<double>(seconds.size() - 1)) * average.uncertainty;
      if (half_width <= wanted_precision * average.value || seconds.size() == most_repeats ||
          MPI_Wtime() > give_up) {
        return seconds;
      }
    }
  }

  /// The sum for this rank and its peers.
  static double seconds_without_processor_with(std::span<const int> peers) {
    double sum = 0;
    for (const int peer : peers) {
      double seconds = 0;
      signal(peer, wait_query_tag);
      MPI_Recv(&seconds, 1, MPI_DOUBLE, peer, result_tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      sum += seconds;
    }
    return sum + seconds_without_processor();
  }

  /// On a busy processor every repeat may be late by the same time slice, which no scatter would show. So the
  /// time that the ranks waited for a processor counts as uncertain.
  Estimate time_empty_exchange(std::span<const int> peers) {
    const double waited_before = seconds_without_processor_with(peers);
    const std::vector<double> seconds = time_exchanges(peers, 0, empty_time_limit_seconds);
    const double waited =
        (seconds_without_processor_with(peers) - waited_before) / static_cast<double>(seconds.size());
    Estimate time = fastest_time(seconds);
    time.uncertainty = std::max(time.uncertainty, std::min(waited, time.value) / 2);
    return time;
  }

  /// A message of a stream, until its reply has come.
  struct Message {
    int bytes = 0;
    std::array<MPI_Request, 2> requests{};
  };

  /// Keeps the window full until `is_over`, and returns the bytes per second that arrived meanwhile.
  double stream(int receiver, const std::function<bool()>& is_over) {
    // Messages grow until each takes about this long, so that their own cost does not count.
    constexpr double message_seconds = 0.001;
    const double start = MPI_Wtime();
    double arrived_bytes = 0;
    double bytes_per_second = 0;
    do {
      const bool is_slow = stream_bytes_ == least_stream_bytes;
      while (in_flight_.size() < stream_window)
        post(receiver, stream_bytes_, is_slow,
             in_flight_.emplace_back(Message{stream_bytes_}).requests.data());
      complete(in_flight_.front().requests, is_slow);
      for (; !in_flight_.empty() && has_arrived(in_flight_.front()); in_flight_.pop_front())
        arrived_bytes += in_flight_.front().bytes;
      bytes_per_second = arrived_bytes / (MPI_Wtime() - start);
      // A rate over less than a few windows may only be a backlog of replies.
      if (arrived_bytes > 4.0 * stream_window * stream_bytes_ &&
          bytes_per_second * message_seconds > 2 * stream_bytes_)
        stream_bytes_ = std::min(2 * stream_bytes_, max_stream_bytes);
    } while (!is_over());
    return bytes_per_second;
  }

  /// This pair's bytes per second. Its messages are still under way afterwards.
  double time_stream(int receiver) {
    const auto after = [](double seconds) {
      return [end = MPI_Wtime() + seconds] { return MPI_Wtime() > end; };
    };
    stream_bytes_ = least_stream_bytes;
    stream(receiver, after(warm_up_seconds));
    return stream(receiver, after(stream_seconds));
  }

  static bool has_sent(int peer, Tag tag) {
    int found = 0;
    MPI_Iprobe(peer, tag, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    return found != 0;
  }

  static bool has_arrived(Message& message) {
    int done = 0;
    MPI_Testall(2, message.requests.data(), &done, MPI_STATUSES_IGNORE);
    return done != 0;
  }

  void end_stream(int receiver) {
    for (Message& message : in_flight_) complete(message.requests, /*is_slow=*/true);
    in_flight_.clear();
    signal(receiver, stop_tag);
  }

  void follow_crossing(int leader, int receiver) {
    exchange({&receiver, 1}, 0);
    signal(leader, start_tag);
    await(leader, start_tag);
    const double bytes_per_second = time_stream(receiver);
    MPI_Send(&bytes_per_second, 1, MPI_DOUBLE, leader, result_tag, MPI_COMM_WORLD);
    stream(receiver, [&] { return has_sent(leader, stop_tag); });
    await(leader, stop_tag);
    end_stream(receiver);
  }

  /// Every pair streams until the last has been timed, so none is timed on a link that others have left. The
  /// uncertainty comes from comparing passes.
  Estimate lead_crossing(const std::vector<int>& ranks) {
    std::vector<int> followers;
    for (std::size_t sender = 2; sender < ranks.size(); sender += 2) followers.push_back(ranks[sender]);
    exchange({&ranks[1], 1}, 0);
    for (const int follower : followers) await(follower, start_tag);

    const double start = MPI_Wtime();
    for (const int follower : followers) signal(follower, start_tag);
    double total_bytes_per_second = time_stream(ranks[1]);
    for (const int follower : followers) {
      if (!has_sent(follower, result_tag)) stream(ranks[1], [&] { return has_sent(follower, result_tag); });
      double bytes_per_second = 0;
      MPI_Recv(&bytes_per_second, 1, MPI_DOUBLE, follower, result_tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      total_bytes_per_second += bytes_per_second;
    }
    // A pair that starts late lets the others run faster for a while, and is then timed without them, so the
    // sum would be too high. The result is scaled by the delay, so that it errs on the slow side.
    const double lateness_factor =
        std::max(1.0, (MPI_Wtime() - start) / (2 * warm_up_seconds + stream_seconds));
    for (const int follower : followers) signal(follower, stop_tag);
    end_stream(ranks[1]);
    return {lateness_factor * loaded_bytes / total_bytes_per_second, 0};
  }

  const World& world_;
  std::vector<char>& buffer_;
  std::deque<Message> in_flight_;
  int stream_bytes_ = least_stream_bytes;
};

}  // namespace

std::vector<Observation> run_experiment(const World& world, const Experiment& experiment,
                                        std::vector<char>& buffer) {
  return Prober(world, buffer).run(experiment);
}

}  // namespace sadvise::probe
