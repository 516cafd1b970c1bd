#include "plugin/mpi/node_times.hpp"

#include <unistd.h>

#include <algorithm>
#include <cinttypes>
#include <cstring>

#include "plugin/mpi/clock.hpp"

namespace sadvise::preload {
namespace {

/// These bound rank 0's memory to 4 MB, and the profile's `node` lines to 160 kB.
constexpr int max_timed_ranks = 1 << 16;
constexpr int max_timed_nodes = 2048;

/// Time in MPI is counted in kernel ticks of up to 10 ms.
constexpr std::int64_t min_timed_run_nanoseconds = 250'000'000;

/// A node may send one unit for each half second of the run. At 200 Mbit/s that takes 1% of the run, and at
/// 10 Gbit/s 0.02%.
constexpr int unit_bytes = 128 << 10;
constexpr std::int64_t nanoseconds_per_unit = 500'000'000;
constexpr int max_units_in_block = 8;
/// The first transfer also pays for registering the memory.
constexpr int max_transfers = 4;

/// What rank 0 has decided, so that all ranks make the same calls.
struct TimingPlan {
  int is_timed;
  int transfers;
  int block_bytes;
};

TimingPlan plan_for(std::int64_t run_nanoseconds, int ranks) {
  if (run_nanoseconds < min_timed_run_nanoseconds || ranks > max_timed_ranks) return {};
  const auto units = static_cast<int>(std::min<std::int64_t>(
      run_nanoseconds / nanoseconds_per_unit, std::int64_t{max_units_in_block} * max_transfers));
  const int transfers = std::min(units, max_transfers);
  return {1, transfers, transfers == 0 ? 0 : units / transfers * unit_bytes};
}

/// Slurm's name for the node where srun has started this rank. Under mpirun that variable may be a copy of
/// another node's.
void write_node_name(std::array<char, 40>& name, int rank) {
  const char* const task = std::getenv("SLURM_PROCID");
  const char* const node = std::getenv("SLURMD_NODENAME");
  if (task != nullptr && node != nullptr && std::strtol(task, nullptr, 10) == rank) {
    std::strncpy(name.data(), node, name.size() - 1);
    return;
  }
  gethostname(name.data(), name.size() - 1);
  name[std::strcspn(name.data(), ".")] = '\0';
}

/// The first rank of each node. The first element counts them.
using Ring = std::array<int, max_timed_nodes + 1>;

/// Sends a block to `next`, and returns the time until one has come from `previous`. Each is sent only once
/// its receiver has asked for it. A rank that came late would otherwise find its block there already.
std::int64_t time_transfer(const Mpi& mpi, Handle world, int previous, int next, int bytes) {
  // Static, so that no allocation can fail. It takes no memory until it is used.
  static constinit std::array<std::array<std::byte, std::size_t{max_units_in_block} * unit_bytes>, 2>
      blocks{};
  auto& [incoming, outgoing] = blocks;
  constexpr int tag = 0;
  Handle block_in = 0;
  Handle block_out = 0;
  Handle request_in = 0;
  Handle request_out = 0;
  mpi.irecv(incoming.data(), bytes, mpi.byte, previous, tag, world, &block_in);
  mpi.irecv(outgoing.data(), 0, mpi.byte, next, tag, world, &request_in);
  const std::int64_t started_at = now_nanoseconds();
  mpi.isend(outgoing.data(), 0, mpi.byte, previous, tag, world, &request_out);
  mpi.wait(&request_in, mpi.no_status);
  mpi.isend(outgoing.data(), bytes, mpi.byte, next, tag, world, &block_out);
  mpi.wait(&block_in, mpi.no_status);
  const std::int64_t nanoseconds = now_nanoseconds() - started_at;
  mpi.wait(&request_out, mpi.no_status);
  mpi.wait(&block_out, mpi.no_status);
  return nanoseconds;
}

/// Returns the time of the fastest transfer to this rank, or 0 if it is not in the ring.
std::int64_t time_ring(const Mpi& mpi, Handle world, int rank, const Ring& ring, const TimingPlan& plan) {
  const int size = ring[0];
  const int* const ranks = &ring[1];
  const auto own = static_cast<int>(std::find(ranks, ranks + size, rank) - ranks);
  std::int64_t fastest = 0;
  // An empty transfer comes first, and makes the connections.
  for (int transfer = -1; transfer < plan.transfers; ++transfer) {
    const std::int64_t ready = 0;
    std::int64_t all_ready = 0;
    mpi.allreduce(&ready, &all_ready, 1, mpi.int64, mpi.sum, world);
    if (own == size) continue;
    const std::int64_t nanoseconds =
        time_transfer(mpi, world, ranks[(own + size - 1) % size], ranks[(own + 1) % size],
                      transfer < 0 ? 0 : plan.block_bytes);
    if (transfer >= 0 && (fastest == 0 || nanoseconds < fastest)) fastest = nanoseconds;
  }
  return fastest;
}

}  // namespace

void NodeTimes::measure(const Mpi& mpi, Handle world, std::int64_t run_nanoseconds,
                        std::int64_t busy_nanoseconds) {
  int rank = 0;
  int ranks = 0;
  mpi.comm_rank(world, &rank);
  mpi.comm_size(world, &ranks);
  TimingPlan plan = plan_for(run_nanoseconds, ranks);
  if (rank == 0 && plan.is_timed != 0) {
    by_rank_ = Buffer<RankTime>(ranks);
    incoming_nanoseconds_ = Buffer<std::int64_t>(ranks);
    nodes_ = Buffer<NodeSums>(max_timed_nodes);
    if (by_rank_.empty() || incoming_nanoseconds_.empty() || nodes_.empty()) plan = {};
  }
  if (mpi.bcast(&plan, sizeof plan, mpi.byte, 0, world) != 0 || plan.is_timed == 0) return;

  RankTime own{{}, busy_nanoseconds};
  write_node_name(own.node, rank);
  mpi.gather(&own, sizeof own, mpi.byte, by_rank_.begin(), sizeof own, mpi.byte, 0, world);
  if (rank == 0) group_by_node();
  if (plan.transfers == 0) return;

  static constinit Ring ring{};
  ring[0] = node_count_;
  for (int node = 0; node < node_count_; ++node) ring[node + 1] = nodes_[node].first_rank;
  const int ring_bytes = (1 + std::min(ranks, max_timed_nodes)) * static_cast<int>(sizeof(int));
  // Two nodes share both of their transfers.
  if (mpi.bcast(ring.data(), ring_bytes, mpi.byte, 0, world) != 0 || ring[0] < 3) return;
  const std::int64_t incoming = time_ring(mpi, world, rank, ring, plan);
  mpi.gather(&incoming, 1, mpi.int64, incoming_nanoseconds_.begin(), 1, mpi.int64, 0, world);
  block_bytes_ = plan.block_bytes;
}

void NodeTimes::group_by_node() {
  for (int rank = 0; rank < static_cast<int>(by_rank_.size()); ++rank) {
    // From the back, since most ranks follow one of the same node.
    int node = node_count_ - 1;
    while (node >= 0 && by_rank_[nodes_[node].first_rank].node != by_rank_[rank].node) --node;
    if (node < 0 && node_count_ == max_timed_nodes) {
      node_count_ = 0;
      return;
    }
    if (node < 0) nodes_[node = node_count_++].first_rank = rank;
    ++nodes_[node].ranks;
    nodes_[node].busy_nanoseconds += by_rank_[rank].busy_nanoseconds;
  }
}

void NodeTimes::print(std::FILE* out) const {
  for (int index = 0; node_count_ > 1 && index < node_count_; ++index) {
    const NodeSums& node = nodes_[index];
    std::fprintf(out, "node %d %" PRId64 " %d %" PRId64 " %s\n", node.ranks,
                 node.busy_nanoseconds / node.ranks, block_bytes_, incoming_nanoseconds_[node.first_rank],
                 by_rank_[node.first_rank].node.data());
  }
}

}  // namespace sadvise::preload
