#include "advisor/probe/collective_probe.hpp"

#include <fmt/core.h>
#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <sstream>
#include <tuple>
#include <vector>

#include "advisor/formats/text/text.hpp"
#include "models/schedules/collective.hpp"
#include "models/statistics/sample.hpp"

namespace sadvise::probe {
namespace {

/// As the configuration spells it, of the library that this program runs on. MVAPICH's and Intel's headers
/// pass for MPICH's, so the library itself is asked.
std::string own_library() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const std::string_view version = text.data();
  // The start of the text, the family's name, and how many parts of the version that name takes.
  for (const auto& [start, family, parts] :
       {std::tuple("Open MPI v", "openmpi", 2), std::tuple("MPICH Version:", "mpich", 2),
        std::tuple("MVAPICH Version:", "mvapich", 1), std::tuple("Intel(R) MPI Library", "intelmpi", 1)}) {
    if (!version.starts_with(start)) continue;
    std::istringstream numbers(std::string(version.substr(std::strlen(start))));
    int major_version = 0;
    int minor_version = 0;
    char dot = 0;
    numbers >> major_version >> dot >> minor_version;
    return fmt::format("{}-{}{}", family, major_version, parts == 2 ? fmt::format(".{}", minor_version) : "");
  }
  return "an unknown library";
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

/// The median of the slowest rank's time. The fastest call is no good measure: it is the one that the ranks
/// happened to enter in a lucky order. The first is left out, since it opens connections. Quick calls are the
/// noisiest, and are repeated more often.
Estimate time_calls(Collective collective, std::uint64_t bytes) {
  constexpr std::size_t min_calls = 3;
  constexpr std::size_t max_calls = 31;
  constexpr double seconds_to_spend = 0.01;
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const std::vector<double> in(bytes / sizeof(double));
  std::vector<double> out(in.size());
  const std::vector<int> blocks(ranks, static_cast<int>(in.size() / ranks));
  call(collective, in, out, blocks);

  std::vector<double> seconds;
  for (double spent = 0; seconds.size() < (spent < seconds_to_spend ? max_calls : min_calls);) {
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    call(collective, in, out, blocks);
    double slowest = MPI_Wtime() - start;
    MPI_Allreduce(MPI_IN_PLACE, &slowest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    seconds.push_back(slowest);
    spent += slowest;
  }
  return robust_center(seconds);
}

}  // namespace

void probe_collective(const World& world, std::span<char*> arguments) {
  if (arguments.size() < 2) throw Error("usage: sadvise-probe collective LIBRARY COLLECTIVE CASE:BYTES...");
  if (arguments[0] != own_library()) {
    throw Error(fmt::format("cannot time {}: this program runs on {}; see --mpi and --program", arguments[0],
                            own_library()));
  }
  const auto collective = parse_named<Collective>(arguments[1]);
  for (const std::string_view argument : arguments.subspan(2)) {
    const std::size_t colon = argument.find(':');
    const Estimate seconds = time_calls(collective, parse_count(argument.substr(colon + 1)).value());
    if (world.rank() == 0)
      fmt::print("timed {} {} {}\n", argument.substr(0, colon), seconds.value, seconds.uncertainty);
  }
}

}  // namespace sadvise::probe
