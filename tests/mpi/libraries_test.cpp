// Holds schedules and hints against real MPI libraries, on this host and without Slurm. Debian's Open MPI and
// MPICH always run; OPENMPI5_PREFIX, MPICH43_PREFIX and MPICH5_PREFIX add the newer versions.

#include "advisor/mpi/libraries.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>
#include <fstream>

#include "models/schedules/pricer.hpp"
#include "tests/support/scratch_folder.hpp"
#include "tests/support/shell.hpp"

namespace sadvise {
namespace {

using ::testing::HasSubstr;

struct Installation {
  LibraryName library;
  std::string compiler;
  std::string launcher;
};

std::ostream& operator<<(std::ostream& out, const Installation& installation) {
  return out << installation.library;
}

/// `newer` holds releases, each with the variable that may name its prefix.
std::vector<Installation> installations(const Installation& debian,
                                        const std::map<LibraryName, const char*>& newer) {
  std::vector<Installation> found{debian};
  for (const auto& [name, variable] : newer) {
    if (const char* const prefix = std::getenv(variable)) {
      found.push_back({name, fmt::format("OMPI_CC=cc MPICH_CC=cc {0}/bin/mpicc -Wl,-rpath,{0}/lib", prefix),
                       fmt::format("{}/bin/mpirun", prefix)});
    }
  }
  return found;
}

class RealLibrary : public ::testing::TestWithParam<Installation> {
 protected:
  static const MpiLibrary& library() { return mpi_library(GetParam().library); }

  void build(const std::string& name) {
    const std::string source = testing::source_path("tests/lab/programs/" + name + ".c");
    ASSERT_TRUE(testing::run_shell(fmt::format("{} -o {} {}", GetParam().compiler, path("program"), source))
                    .succeeded);
  }

  testing::Finished launch(Rank ranks, const std::string& arguments, MpiVariables variables) {
    variables.insert({{"UCX_TLS", "self,sm"},
                      {"OMPI_MCA_btl", "self,vader"},
                      {"OMPI_MCA_pml", "ob1,monitoring"},
                      {"OMPI_MCA_mpi_yield_when_idle", "1"}});
    return testing::run_shell(
        fmt::format(
            "timeout 200 {} {} -n {} {} {} 2>&1 </dev/null", GetParam().launcher,
            library().family() == "Open MPI" ? "--allow-run-as-root --oversubscribe --bind-to none" : "",
            ranks, path("program"), arguments),
        variables);
  }

  MpiVariables variables_for(const std::vector<Hint>& hints, Rank ranks) {
    return library().hint_variables(hints, folder_.write("rules", library().rules_file(hints, ranks)));
  }

  /// Sets of hints that, between them, hold every algorithm that `level` allows, for small and for large
  /// messages.
  static std::vector<std::vector<Hint>> all_hints(Level level) {
    std::vector<std::vector<Hint>> sets;
    for (const Collective collective : all_collectives) {
      std::vector<const Algorithm*> allowed;
      for (const Algorithm& algorithm : library().algorithms()) {
        if (algorithm.collective == collective && library().may_hint(algorithm, 0, level))
          allowed.push_back(&algorithm);
      }
      sets.resize(std::max(sets.size(), allowed.size()));
      for (std::size_t index = 0; index < allowed.size(); ++index) {
        Hint hint{collective, {{0, std::string(allowed[index]->name)}}};
        const Algorithm& next = *allowed[(index + 1) % allowed.size()];
        if (library().may_vary_by_size(collective))
          hint.rules.push_back(
              {4096, std::string(next.name), library().may_hint(next, 8192, level) ? 8192U : 0U});
        sets[index].push_back(hint);
      }
    }
    return sets;
  }

  void expect_all_hints_harmless(Rank ranks) {
    ASSERT_THAT(launch(ranks, "fast", {}).output, HasSubstr("all results are right"));
    for (const std::vector<Hint>& hints : all_hints(Level::fast)) {
      const testing::Finished hinted = launch(ranks, "fast", variables_for(hints, ranks));
      EXPECT_TRUE(hinted.succeeded) << hinted.output << "under "
                                    << ::testing::PrintToString(variables_for(hints, ranks))
                                    << library().rules_file(hints, ranks);
    }
  }

  std::string path(const std::string& name) const { return folder_ / name; }

  testing::ScratchFolder folder_;
};

class OpenMpi : public RealLibrary {
 protected:
  struct Case {
    Collective collective;
    /// Null for the default.
    const Algorithm* forced = nullptr;
    Call call;
  };

  /// Messages and bytes, by sender and receiver.
  using Counts = std::map<std::pair<Rank, Rank>, std::pair<long, long>>;

  std::vector<Counts> monitor(const std::vector<Case>& cases, Rank ranks, MpiVariables variables = {}) {
    std::string lines;
    for (const auto& [collective, forced, call] : cases) {
      lines +=
          fmt::format("{} {} {:.0f} {} {:.0f}\n", name_of(collective), forced == nullptr ? 0 : forced->number,
                      call.segment_bytes, call.ranks, call.bytes);
    }
    build("count_messages");
    variables.insert(
        {{"OMPI_MCA_pml_monitoring_enable", "1"}, {"OMPI_MCA_coll_tuned_use_dynamic_rules", "1"}});
    const testing::Finished run =
        launch(ranks, folder_.write("cases", lines).string() + " " + path("counts"), variables);
    EXPECT_TRUE(run.succeeded) << run.output;
    std::vector<Counts> counts(cases.size());
    for (Rank rank = 0; rank < ranks; ++rank) {
      std::ifstream file(path(fmt::format("counts.{}", rank)));
      for (long number = 0, from = 0, to = 0, messages = 0, bytes = 0;
           file >> number >> from >> to >> messages >> bytes;)
        counts.at(number)[{from, to}] = {messages, bytes};
    }
    return counts;
  }

  static Counts scheduled(const Case& one) {
    Counts counts;
    for (const Phase& phase :
         library().run_of(one.collective, one.forced, one.call, one.call.ranks).schedule) {
      if (phase.repeats == 0) continue;
      for (const Message& message : messages_of(phase, one.call.ranks)) {
        auto& [messages, bytes] = counts[{message.from, message.to}];
        messages += std::lround(message.sends * phase.repeats);
        bytes += std::lround(message.size * phase.bytes * phase.repeats);
      }
    }
    return counts;
  }

  /// Sizes that every algorithm divides evenly, and for fallbacks one of a single element.
  static void append_cases(std::vector<Case>& cases, Rank ranks) {
    for (const Algorithm& algorithm : library().algorithms()) {
      if (algorithm.name == "two_proc" && ranks != 2) continue;
      const Collective collective = algorithm.collective;
      cases.push_back({collective, &algorithm, {ranks, ranks * 1024.0}});
      if (algorithm.segments) cases.push_back({collective, &algorithm, {ranks, ranks * 1024.0, 256}});
      if (!has_blocks(collective) && collective != Collective::barrier)
        cases.push_back({collective, &algorithm, {ranks, 8}});
    }
    for (const Collective collective : all_collectives) {
      for (const double block_bytes : {64, 2048, 16384, 262144})
        cases.push_back({collective, nullptr, {ranks, ranks * block_bytes}});
    }
  }
};

TEST_P(OpenMpi, SchedulesEqualWhatMonitoringCounts) {
  std::vector<Case> cases;
  for (const Rank ranks : {2, 3, 6, 8, 11}) append_cases(cases, ranks);
  const std::vector<Counts> counted = monitor(cases, 11);
  ASSERT_FALSE(HasFailure());
  for (std::size_t index = 0; index < cases.size(); ++index) {
    const auto& [collective, forced, call] = cases[index];
    EXPECT_EQ(scheduled(cases[index]), counted[index])
        << name_of(collective) << " " << (forced == nullptr ? default_algorithm : forced->name) << ", "
        << call.ranks << " ranks, " << call.bytes << " bytes, segments of " << call.segment_bytes;
  }
}

TEST_P(OpenMpi, ARulesFileHoldsForItsRanksAndSizesOnly) {
  constexpr Rank ranks = 6;
  constexpr std::uint64_t bytes = ranks * 1024;
  const std::map<Collective, std::string> unusual{{Collective::bcast, "chain"},
                                                  {Collective::reduce, "pipeline"},
                                                  {Collective::allreduce, "ring"},
                                                  {Collective::allgather, "ring"},
                                                  {Collective::alltoall, "modified_bruck"},
                                                  {Collective::reduce_scatter, "ring"},
                                                  {Collective::gather, "linear_sync"},
                                                  {Collective::scatter, "binomial"},
                                                  {Collective::barrier, "double_ring"}};
  std::vector<Hint> hints;
  std::vector<Case> cases;
  std::vector<Case> expected;
  for (const auto& [collective, name] : unusual) {
    const Algorithm& algorithm = library().parse_algorithm(collective, name);
    const std::uint32_t segment_bytes = algorithm.segments ? 512 : 0;
    hints.push_back({collective, {{0, "default"}, {bytes, name, segment_bytes}}});
    if (collective == Collective::barrier) hints.back().rules = {{0, name}};
    for (const Call& call : {Call{ranks, bytes}, Call{ranks, bytes / 2.0},
                             Call{ranks - 1, (ranks - 1) * 4096}, Call{ranks + 1, (ranks + 1) * 4096}}) {
      cases.push_back({collective, nullptr, call});
      const bool ruled = call.ranks == ranks && call.bytes >= hints.back().rules.back().min_bytes;
      expected.push_back(ruled ? Case{collective, &algorithm, {ranks, call.bytes, 1.0 * segment_bytes}}
                               : cases.back());
    }
  }
  const std::vector<Counts> counted = monitor(cases, ranks + 1, variables_for(hints, ranks));
  for (std::size_t index = 0; index < cases.size(); ++index)
    EXPECT_EQ(scheduled(expected[index]), counted[index]) << "case " << index;
}

TEST_P(OpenMpi, EveryFastHintKeepsAPlainProgramRight) {
  build("hazards");
  expect_all_hints_harmless(6);
}

TEST_P(OpenMpi, TheHazardsProgramNoticesHintsThatExactForbids) {
  build("hazards");
  const auto under = [&](const Hint& hint, const char* arguments) {
    return launch(4, arguments, variables_for({hint}, 4));
  };
  const Hint ring{Collective::allreduce, {{0, "ring"}}};
  EXPECT_THAT(under(ring, "").output, HasSubstr("wrong result: allreduce"));
  EXPECT_NE(under(ring, "fast").output, launch(4, "fast", {}).output);
  EXPECT_FALSE(under({Collective::bcast, {{0, "pipeline", 8192}}}, "").succeeded);
}

class Mpich : public RealLibrary {};

TEST_P(Mpich, EveryFastHintKeepsAPlainProgramRight) {
  build("hazards");
  expect_all_hints_harmless(3);
}

// An unknown name would abort MPI_Init. Told not to fall back, MPICH also aborts where a hint cannot apply,
// which shows that it read the hint.
TEST_P(Mpich, KnowsEveryNameAndObeys) {
  build("time_calls");
  for (const std::vector<Hint>& hints : all_hints(Level::fast))
    EXPECT_TRUE(launch(1, "bcast 8", variables_for(hints, 1)).succeeded);
  const auto runs_on_three = [&](const std::string& algorithm) {
    MpiVariables variables = variables_for({{Collective::allgather, {{0, algorithm}}}}, 3);
    variables["MPIR_CVAR_COLLECTIVE_FALLBACK"] = "error";
    return launch(3, "allgather 24", variables).succeeded;
  };
  EXPECT_TRUE(runs_on_three("ring"));
  EXPECT_FALSE(runs_on_three("recursive_doubling"));
}

INSTANTIATE_TEST_SUITE_P(Real, OpenMpi,
                         ::testing::ValuesIn(installations({"openmpi-4.1", "mpicc.openmpi", "mpirun.openmpi"},
                                                           {{"openmpi-5.0", "OPENMPI5_PREFIX"}})));
INSTANTIATE_TEST_SUITE_P(Real, Mpich,
                         ::testing::ValuesIn(installations({"mpich-4.0", "mpicc.mpich", "mpirun.mpich"},
                                                           {{"mpich-4.3", "MPICH43_PREFIX"},
                                                            {"mpich-5.0", "MPICH5_PREFIX"}})));

}  // namespace
}  // namespace sadvise
