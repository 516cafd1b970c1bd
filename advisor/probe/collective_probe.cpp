#include "advisor/probe/collective_probe.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <mpi.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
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

/// `in` has the size of the largest buffer that a rank holds, and `out` at least that.
void call(Collective collective, std::span<const double> in, std::vector<double>& out,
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

/// How many of this rank's calls the preload has run itself.
std::uint64_t replaced_calls() {
  static const auto count =
      reinterpret_cast<std::uint64_t (*)()>(dlsym(RTLD_DEFAULT, "sadvise_replaced_calls"));
  return count != nullptr ? count() : 0;
}

struct TimedCase {
  std::size_t index = 0;
  Collective collective = Collective::bcast;
  std::uint64_t bytes = 0;
  bool is_preloads = false;
  /// The preload may pass a call on, as it does with small ones where a GPU can be reached.
  bool ran_as_asked = true;
  /// Of the slowest rank, for each call.
  std::vector<double> seconds;
};

/// Each of the library's cases starts a contest.
std::vector<std::vector<TimedCase>> contests_in(std::span<char*> words) {
  std::vector<std::vector<TimedCase>> contests;
  for (std::size_t index = 0; index < words.size(); ++index) {
    const std::vector<std::string> parts = split_list(words[index], ':');
    const bool is_preloads = parts.at(2) == "preload";
    if (!is_preloads || contests.empty()) contests.emplace_back();
    contests.back().push_back(
        {index, parse_named<Collective>(parts[0]), parse_count(parts[1]).value(), is_preloads});
  }
  return contests;
}

double time_one_call(TimedCase& timed, const std::vector<double>& in, std::vector<double>& out) {
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const std::size_t count = timed.bytes / sizeof(double);
  const std::vector<int> blocks(ranks, static_cast<int>(count / ranks));
  const std::uint64_t replaced_before = replaced_calls();
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  call(timed.collective, std::span(in).first(count), out, blocks);
  double slowest = MPI_Wtime() - start;
  timed.ran_as_asked &= timed.is_preloads == (replaced_calls() > replaced_before);
  MPI_Allreduce(MPI_IN_PLACE, &slowest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return slowest;
}

/// The cases take turns, in an order that rotates, so that a disturbance or the call before falls on all
/// alike. The first round is left out, since it opens connections. Quick calls are the noisiest, and get more
/// rounds.
void hold_contest(std::vector<TimedCase>& cases) {
  constexpr std::size_t min_rounds = 3;
  constexpr std::size_t max_rounds = 31;
  const double seconds_to_spend = 0.03 * static_cast<double>(cases.size());
  const std::vector<double> in(std::ranges::max(cases, {}, &TimedCase::bytes).bytes / sizeof(double));
  std::vector<double> out(in.size());
  for (TimedCase& each : cases) time_one_call(each, in, out);
  double spent = 0;
  for (std::size_t round = 0; round < (spent < seconds_to_spend ? max_rounds : min_rounds); ++round) {
    for (std::size_t turn = 0; turn < cases.size(); ++turn) {
      TimedCase& each = cases[(round + turn) % cases.size()];
      spent += each.seconds.emplace_back(time_one_call(each, in, out));
    }
  }
}

}  // namespace

void restart_with_preload(std::span<char*> command) {
  if (command.size() < 4)
    throw Error("usage: sadvise-probe collective PRELOAD TABLE LIBRARY SECONDS CASE...");
  const std::string preload = command[2];
  const std::string_view table = command[3];
  const auto failure = [](const std::string& action) {
    return Error(fmt::format("cannot {}: {}", action, std::strerror(errno)));
  };
  if (access(preload.c_str(), R_OK) != 0) throw failure("read " + preload);
  // A file in memory needs no folder that the nodes share.
  const int file = memfd_create("sadvise-table", 0);
  if (file < 0 || write(file, table.data(), table.size()) != std::ssize(table))
    throw failure("write the preload's table");
  setenv("SADVISE_MPI_TABLE", fmt::format("/proc/self/fd/{}", file).c_str(), 1);
  setenv("LD_PRELOAD", preload.c_str(), 1);

  std::string task(preloaded_collective_task);
  std::vector<char*> words{command[0], task.data()};
  words.insert(words.end(), command.begin() + 4, command.end());
  words.push_back(nullptr);
  execv("/proc/self/exe", words.data());
  throw failure("start again under the preload");
}

void probe_collective(const World& world, std::span<char*> arguments) {
  if (arguments.size() < 2) throw Error("there is no library and no time limit");
  if (arguments[0] != own_library()) {
    throw Error(fmt::format("cannot time {}: this program runs on {}; see --mpi and --program", arguments[0],
                            own_library()));
  }
  const double deadline = MPI_Wtime() + parse_number(arguments[1]).value();
  for (std::vector<TimedCase>& contest : contests_in(arguments.subspan(2))) {
    int is_late = MPI_Wtime() > deadline ? 1 : 0;
    MPI_Bcast(&is_late, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (is_late != 0) return;
    hold_contest(contest);
    for (const TimedCase& each : contest) {
      // The fastest call is no good measure: it is the one that the ranks happened to enter in a lucky order.
      const Estimate seconds = robust_center(each.seconds);
      if (world.rank() == 0 && each.ran_as_asked)
        fmt::print("timed {} {} {}\n", each.index, seconds.value, seconds.uncertainty);
    }
  }
}

}  // namespace sadvise::probe
