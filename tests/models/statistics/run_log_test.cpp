#include "models/statistics/run_log.hpp"

#include <gtest/gtest.h>

namespace sadvise {
namespace {

WorkloadKey key_of(const std::string& name, const std::string& program, std::uint32_t cpus) {
  return {.user = "ann", .program = program, .name = name, .nodes = 1, .tasks = cpus};
}

TEST(RunLog, KeepsProgramsApartAndJoinsARunWithoutOneOnlyWhereThatIsClear) {
  RunLog log;
  for (const WorkloadKey& key : {key_of("md", "", 0), key_of("md", "lmp", 4), key_of("run.sh", "", 4),
                                 key_of("run.sh", "lmp", 4), key_of("run.sh", "cp2k", 4)}) {
    log.add({.workload = key, .nodes = {"n1"}});
  }
  log.sort_and_merge_workloads();
  const auto workload = [&](std::size_t run) { return log.runs()[run].workload; };
  EXPECT_EQ(workload(0), workload(1));
  EXPECT_NE(workload(3), workload(4));
  EXPECT_NE(workload(2), workload(3));
  EXPECT_NE(workload(2), workload(4));
  EXPECT_EQ(log.find_workload(key_of("md", "", 4)), workload(1));
}

}  // namespace
}  // namespace sadvise
