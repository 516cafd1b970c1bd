#include "advisor/probe/collective_probe.hpp"

#include <fmt/core.h>
#include <mpi.h>

#include <algorithm>
#include <array>
#include <vector>

#include "advisor/formats/text/text.hpp"
#include "models/schedules/collective.hpp"

namespace sadvise::probe {
namespace {

/// As the configuration spells it, of the headers that this program was built with.
std::string own_library() {
#if defined(OMPI_MAJOR_VERSION)
  return fmt::format("openmpi-{}.{}", OMPI_MAJOR_VERSION, OMPI_MINOR_VERSION);
#elif defined(MPICH_NUMVERSION)
  return fmt::format("mpich-{}.{}", MPICH_NUMVERSION / 10'000'000, MPICH_NUMVERSION / 100'000 % 100);
#else
  return "an unknown library";
#endif
}

/// Both buffers have the size of the largest that a rank holds.
void call(Collective collective, const std::vector<double>& in, std::vector<double>& out,
          const std::vector<int>& blocks) {
  const int count = static_cast<int>(in.size());
  const int block = blocks.front();
  MPI_Comm world = MPI_COMM_WORLD;
  switch (collective) {
    case Collective::bcast:
      MPI_Bcast(out.data(), count, MPI_DOUBLE, 0, world);
      break;
    case Collective::reduce:
      MPI_Reduce(in.data(), out.data(), count, MPI_DOUBLE, MPI_SUM, 0, world);
      break;
    case Collective::allreduce:
      MPI_Allreduce(in.data(), out.data(), count, MPI_DOUBLE, MPI_SUM, world);
      break;
    case Collective::allgather:
      MPI_Allgather(in.data(), block, MPI_DOUBLE, out.data(), block, MPI_DOUBLE, world);
      break;
    case Collective::alltoall:
      MPI_Alltoall(in.data(), block, MPI_DOUBLE, out.data(), block, MPI_DOUBLE, world);
      break;
    case Collective::reduce_scatter:
      MPI_Reduce_scatter(in.data(), out.data(), blocks.data(), MPI_DOUBLE, MPI_SUM, world);
      break;
    case Collective::gather:
      MPI_Gather(in.data(), block, MPI_DOUBLE, out.data(), block, MPI_DOUBLE, 0, world);
      break;
    case Collective::scatter:
      MPI_Scatter(in.data(), block, MPI_DOUBLE, out.data(), block, MPI_DOUBLE, 0, world);
      break;
    case Collective::barrier:
      MPI_Barrier(world);
      break;
  }
}

/// The slowest rank's time in the fastest of a few calls. The first opens connections, and noise only adds.
double time_calls(Collective collective, std::uint64_t bytes) {
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const std::vector<double> in(bytes / sizeof(double));
  std::vector<double> out(in.size());
  const std::vector<int> blocks(ranks, static_cast<int>(in.size() / ranks));
  std::array<double, 4> seconds{};
  for (double& each : seconds) {
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    call(collective, in, out, blocks);
    each = MPI_Wtime() - start;
  }
  MPI_Allreduce(MPI_IN_PLACE, seconds.data(), static_cast<int>(seconds.size()), MPI_DOUBLE, MPI_MAX,
                MPI_COMM_WORLD);
  return std::ranges::min(seconds);
}

}  // namespace

void probe_collective(const World& world, std::span<char*> arguments) {
  if (arguments.size() < 2) throw Error("usage: sadvise-probe collective LIBRARY COLLECTIVE CASE:BYTES...");
  if (arguments[0] != own_library()) {
    throw Error(fmt::format("cannot time {}: this program is built with {}; see --mpi and --program",
                            arguments[0], own_library()));
  }
  const auto collective = parse_named<Collective>(arguments[1]);
  for (const std::string_view argument : arguments.subspan(2)) {
    const std::size_t colon = argument.find(':');
    const double seconds = time_calls(collective, parse_count(argument.substr(colon + 1)).value());
    if (world.rank() == 0) fmt::print("timed {} {}\n", argument.substr(0, colon), seconds);
  }
}

}  // namespace sadvise::probe
