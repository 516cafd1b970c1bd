#include "plugin/mpi/report.hpp"

#include <algorithm>
#include <cinttypes>
#include <cstdio>

#include "plugin/mpi/clock.hpp"
#include "plugin/mpi/helper_call.hpp"
#include "plugin/mpi/node_times.hpp"

namespace sadvise::preload {
namespace {

/// The limit on `peer` lines, divided equally among the ranks. Each has at most 34 bytes, and the daemon
/// accepts 1 MiB.
constexpr std::size_t max_reported_peers = 20480;

/// Only rank 0 fills it in.
struct Gathered {
  ProfileCounters sums;
  /// Maxima over the ranks: the run's time, and the time in MPI negated.
  std::array<std::int64_t, 2> extremes;
  std::array<Peer, max_reported_peers> peers;
};

void print_call_totals(std::FILE* out, const char* kind, const ProfileCounters::Collectives& collectives) {
  for (std::size_t index = 0; index < collectives.size(); ++index) {
    for (const ProfileCounters::CallTotals& totals : collectives[index]) {
      if (totals.calls == 0) continue;
      std::fprintf(out, "%s %s %" PRId64 " %" PRId64 " %" PRId64 "\n", kind, names_of(Collective{})[index],
                   totals.calls, totals.bytes, totals.nanoseconds);
    }
  }
}

void print_candidate(std::FILE* out, Method method, bool by_node) {
  std::fprintf(out, " %s%s", names_of(method)[static_cast<std::size_t>(method)],
               by_node ? by_node_suffix : "");
}

const char* name_of_collective(Collective collective) {
  return names_of(collective)[static_cast<std::size_t>(collective)];
}

void print_choices(std::FILE* out, const ProcessState& process, const CarriedCalls<std::int64_t>& carried) {
  std::fprintf(out, "library %s\n", process.mpi.name.data());
  for (std::size_t index = 0; index < 2 * own_schedules.size(); ++index) {
    const std::int64_t calls = carried[index / 2][index % 2];
    if (calls == 0) continue;
    std::fprintf(out, "own %s", name_of_collective(own_schedules[index / 2].collective));
    print_candidate(out, own_schedules[index / 2].method, index % 2 == 1);
    std::fprintf(out, " %" PRId64 "\n", calls);
  }
  for (const TrialTimes& trial :
       std::span(process.trials).first(std::min(process.trial_count.load(), process.trials.size()))) {
    const CallCandidate* const candidate = trial.candidate;
    std::fprintf(out, "timed %s", name_of_collective(trial.collective));
    if (candidate != nullptr) {
      print_candidate(out, candidate->method, candidate->by_node);
    } else {
      std::fputs(" default", out);
    }
    std::fprintf(out, " %u %u %" PRId64, candidate != nullptr ? candidate->segment_bytes : 0, trial.nodes,
                 trial.bytes);
    for (const float time : std::span(trial.nanoseconds).first(trial.count))
      std::fprintf(out, " %" PRId64, static_cast<std::int64_t>(time));
    std::fputc('\n', out);
  }
}

std::int64_t replaced_broadcasts(const CarriedCalls<std::int64_t>& carried) {
  std::int64_t calls = 0;
  for (std::size_t index = 0; index < own_schedules.size(); ++index) {
    if (own_schedules[index].collective == Collective::bcast) calls += carried[index][0] + carried[index][1];
  }
  return calls;
}

void print_profile(std::FILE* out, const Gathered& all, int ranks, std::size_t peers_per_rank) {
  const ProfileCounters& sums = all.sums;
  std::fprintf(out, "run %d %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 "\n", ranks,
               all.extremes[0], sums.mpi_nanoseconds, -all.extremes[1], sums.sent_bytes,
               replaced_broadcasts(sums.carried_calls));
  std::fprintf(out, "odd %" PRId64 " %" PRId64 "\n", sums.noncommutative_operations, sums.derived_datatypes);
  print_call_totals(out, "all", sums.on_all_ranks);
  print_call_totals(out, "part", sums.on_some_ranks);
  for (std::size_t index = 0; index < ranks * peers_per_rank; ++index) {
    const Peer& peer = all.peers[index];
    if (peer.bytes > 0)
      std::fprintf(out, "peer %zu %" PRId64 " %" PRId64 "\n", index / peers_per_rank, peer.rank, peer.bytes);
  }
}

void print_input_record(std::FILE* out, const char* key, const char* variable) {
  const char* const value = std::getenv(variable);
  std::fprintf(out, "%s=%s%c", key, value != nullptr ? value : "", '\0');
}

template <class PrintLines>
void send_event(const char* event, PrintLines print_lines) {
  const char* const helper = std::getenv("SADVISE_MPI_HELPER");
  char* input = nullptr;
  std::size_t size = 0;
  std::FILE* const out = helper != nullptr ? open_memstream(&input, &size) : nullptr;
  if (out == nullptr) return;
  print_input_record(out, "config", "SADVISE_MPI_CONFIG");
  print_input_record(out, "job", "SADVISE_MPI_JOB");
  print_input_record(out, "step", "SADVISE_MPI_STEP");
  print_input_record(out, "variable=SLURM_CONF", "SLURM_CONF");
  std::fprintf(out, "event=%s%cquestion=0%clines=", event, '\0', '\0');
  print_lines(out);
  std::fprintf(out, "%ccounted_from_ns=%" PRId64 "%c", '\0', now_nanoseconds(), '\0');
  if (std::fclose(out) == 0) call_helper(helper, {input, size});
  std::free(input);
}

}  // namespace

void report(const ProcessState& process, ProfileCounters& counters, const Map<std::int64_t>& bytes_by_rank,
            std::int64_t run_nanoseconds) {
  // Static, so that no allocation can fail here. It takes no memory until it is written to.
  static constinit Gathered all{};
  const Mpi& mpi = process.mpi;
  const Handle world = process.own_world;
  int rank = 0;
  int ranks = 0;
  mpi.comm_rank(world, &rank);
  mpi.comm_size(world, &ranks);

  for (std::size_t index = 0; index < own_schedules.size(); ++index)
    std::ranges::copy(process.carried_calls[index], counters.carried_calls[index].begin());
  // Several threads can be in MPI at once.
  counters.mpi_nanoseconds = std::min(counters.mpi_nanoseconds, run_nanoseconds);
  const std::array extremes{run_nanoseconds, -counters.mpi_nanoseconds};
  std::array<Peer, max_peers> own_peers{};
  const std::size_t peers_per_rank = std::min(max_peers, max_reported_peers / ranks);
  find_busiest(bytes_by_rank, std::span(own_peers).first(peers_per_rank));
  const int peer_bytes = static_cast<int>(peers_per_rank * sizeof(Peer));

  mpi.reduce(&counters, &all.sums, sizeof counters / sizeof(std::int64_t), mpi.int64, mpi.sum, 0, world);
  mpi.reduce(extremes.data(), all.extremes.data(), extremes.size(), mpi.int64, mpi.maximum, 0, world);
  mpi.gather(own_peers.data(), peer_bytes, mpi.byte, all.peers.data(), peer_bytes, mpi.byte, 0, world);
  NodeTimes nodes;
  nodes.measure(mpi, world, run_nanoseconds, run_nanoseconds - counters.mpi_nanoseconds);
  if (rank != 0) return;
  send_event("profile", [&](std::FILE* out) {
    print_profile(out, all, ranks, peers_per_rank);
    print_choices(out, process, all.sums.carried_calls);
    nodes.print(out);
  });
}

void report_missing_preload(const Mpi& mpi) {
  int rank = 0;
  mpi.comm_rank(mpi.world, &rank);
  if (rank == 0 && std::getenv("SADVISE_MPI_IS_UNASKED") != nullptr)
    send_event("missing_preload", [](std::FILE*) {});
}

}  // namespace sadvise::preload
