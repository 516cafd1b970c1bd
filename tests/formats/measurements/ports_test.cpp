// Checks of a planted sysfs, with the memory going through its file each time.

#include <gmock/gmock.h>

#include <fstream>

#include "advisor/formats/measurements/port_memory_file.hpp"
#include "advisor/formats/measurements/sysfs_ports.hpp"
#include "advisor/formats/measurements/verdicts_file.hpp"
#include "models/network/ports/dumped_rates.hpp"
#include "tests/support/clusters.hpp"
#include "tests/support/scratch_folder.hpp"

namespace sadvise {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

class Ports : public ::testing::Test {
 protected:
  using Files = std::map<std::string, std::string>;
  const std::string ib0 = "infiniband/mlx5_0/ports/1";
  const std::string ib1 = "infiniband/mlx5_1/ports/1";

  void SetUp() override {
    plant_infiniband(ib0, "900000000");
    plant_ethernet("eth0", {{"device/vendor", "0x15b3"}});
  }

  void set(const std::string& port, const Files& files) {
    for (const auto& [name, text] : files) {
      const std::filesystem::path path = folder_ / "class" / port / name;
      std::filesystem::create_directories(path.parent_path());
      std::ofstream(path) << text << '\n';
    }
  }
  void plant_infiniband(const std::string& port, const std::string& sent_words) {
    set(port, {{"state", "4: ACTIVE"},
               {"phys_state", "5: LinkUp"},
               {"rate", "100 Gb/sec (4X EDR)"},
               {"link_layer", "InfiniBand"},
               {"counters/port_xmit_data", sent_words},
               {"counters/link_downed", "40"},
               {"counters/symbol_error", "9000"}});
  }
  void plant_ethernet(const std::string& name, const Files& more) {
    set("net/" + name, {{"type", "1"},
                        {"flags", "0x1003"},
                        {"operstate", "up"},
                        {"carrier", "1"},
                        {"speed", "25000"},
                        {"ifindex", "2"},
                        {"carrier_down_count", "1"},
                        {"statistics/tx_bytes", "5000000000"},
                        {"statistics/rx_packets", "0"},
                        {"statistics/rx_crc_errors", "0"}});
    set("net/" + name, more);
  }

  /// The findings of one more check, with "FAULT" before each fault.
  std::string check(UnixTime seconds_later = 300, const std::string& boot = "one") {
    now_ += seconds_later;
    std::vector<PortMemory> memories = read_port_memories({"ports", memory_}, boot);
    std::string findings;
    for (const PortHealth& port : judge_ports(read_ports(folder_ / ""), dumped, now_, memories)) {
      if (!port.finding.empty())
        findings += (port.is_faulty ? "FAULT " : "") + port.name + ' ' + port.finding;
    }
    memory_ = write_port_memories(memories, boot);
    return findings;
  }

  /// The findings after each of these values.
  std::vector<std::string> checks_with(const std::string& port, const std::string& file,
                                       const std::vector<std::string>& values, UnixTime seconds = 300) {
    std::vector<std::string> findings;
    for (const std::string& value : values) {
      set(port, {{file, value}});
      findings.push_back(check(seconds));
    }
    return findings;
  }

  DumpedRates dumped;

 private:
  testing::ScratchFolder folder_;
  UnixTime now_ = 1'800'000'000;
  std::string memory_;
};

TEST_F(Ports, APortThatStaysDownOrSlowIsFaultyUntilItRecovers) {
  EXPECT_THAT(checks_with(ib0, "state", {"4: ACTIVE", "1: DOWN", "1: DOWN", "4: ACTIVE"}),
              ElementsAre("", "mlx5_0:1 is down, for the first time", "FAULT mlx5_0:1 is down", ""));
  const std::string slow = "25 Gb/sec (1X EDR)";
  EXPECT_EQ(checks_with(ib0, "rate", {slow, slow, slow}).back(),
            "FAULT mlx5_0:1 runs at 3125 MB/s, and ran at 12500");
  EXPECT_EQ(check(300, "another boot"), "");
  EXPECT_EQ(checks_with("net/eth0", "speed", {"25000", "1000", "1000"}).back(),
            "FAULT eth0 runs at 125 MB/s, and ran at 3125");
}

TEST_F(Ports, TheDumpsRateCountsOnlyIfThePeersHaveItToo) {
  Topology topology = testing::two_level_tree({3});
  for (Cable& cable : topology.cables)
    cable.mb_s = cable.lower.is_node && cable.lower.index == 0 ? 12500 : 25000;
  const std::vector<DumpedRates> rates = dumped_rates_of(Cluster(topology, {}));
  const auto through_file = [](DumpedRates own) {
    return read_verdicts({"v", write_verdicts({1, {{"n", Verdict::suspect, 2, own}}})}).entries.at(0).rates;
  };
  dumped = through_file(rates[0]);
  EXPECT_THAT((std::array{check(), check()}), Each("mlx5_0:1 runs at 12500 MB/s, and its peers at 25000"));
  dumped = through_file(rates[1]);
  EXPECT_THAT(check(), ::testing::EndsWith("for the first time"));
  EXPECT_EQ(check(), "FAULT mlx5_0:1 runs at 12500 MB/s, and ran at 25000");
  dumped = {25000, 12500};
  EXPECT_EQ(check(), "");
}

TEST_F(Ports, ErrorsCountByTheirGrowthAndOnlyIfTheyGoOn) {
  EXPECT_THAT(checks_with(ib0, "counters/symbol_error", {"9000", "9000", "12000", "12500"}),
              ElementsAre("", "", "mlx5_0:1 had 3000 symbol errors in an hour",
                          "FAULT mlx5_0:1 had 3500 symbol errors in an hour"));
  EXPECT_EQ(check(4000), "");
  EXPECT_THAT(checks_with(ib0, "counters/link_downed", {"41", "44", "45"}),
              ElementsAre("", "", "FAULT mlx5_0:1 had 5 link-downs in an hour"));
}

TEST_F(Ports, CountersThatAreResetSaturatedOrUnreadableBlameNoPort) {
  EXPECT_THAT(
      checks_with(ib0, "counters/link_downed", {"40", "0", "40", "N/A (no PMA)", "255", "255", "0", "0"}),
      Each(""));
  EXPECT_THAT(checks_with(ib0, "counters/symbol_error", {"65535", "65535", "65535"}),
              Each(::testing::Not(::testing::StartsWith("FAULT"))));
  EXPECT_THAT(checks_with(ib0, "counters/link_downed", {"20", "40", "60"}, 7 * 86400), Each(""));
  EXPECT_THAT(checks_with("net/eth0", "speed", {"-1", "4294967295", "65535", "25000", "25000"}), Each(""));
}

TEST_F(Ports, WhatHappensElsewhereInTheFabricBlamesNoPort) {
  check();
  // The switch restarts, and then the subnet manager is away.
  set(ib0, {{"counters/link_downed", "42"}, {"counters/symbol_error", "65535"}, {"state", "2: INIT"}});
  EXPECT_THAT((std::array{check(), check(), check()}), Each("mlx5_0:1 has a link, but is not active"));
  set(ib0, {{"state", "4: ACTIVE"}});
  for (int step = 1; step < 4; ++step) {
    set("net/eth0", {{"statistics/rx_packets", std::to_string(step * 100'000'000)},
                     {"statistics/rx_crc_errors", std::to_string(step * 500)}});
    EXPECT_EQ(check(), "");
  }
  EXPECT_EQ(checks_with("net/eth0", "statistics/rx_crc_errors", {"2000", "2500"}).back(),
            "FAULT eth0 had 1000 damaged packets in an hour");
}

TEST_F(Ports, PortsThatTheNodeDoesNotDependOnAreNeverFaulty) {
  plant_infiniband(ib1, "7000");
  plant_infiniband("infiniband/mlx5_2/ports/1", "900000000");
  set("infiniband/mlx5_2", {{"device/physfn/vendor", ""}});
  const std::map<std::string, Files> others{
      {"docker0", {}},
      {"vf0", {{"device/physfn/vendor", ""}}},
      {"rep0", {{"device/vendor", ""}, {"phys_port_name", "pf0vf0"}}},
      {"spare", {{"device/vendor", ""}, {"statistics/tx_bytes", "900"}}},
      {"ib0", {{"device/vendor", ""}, {"type", "32"}}},
      {"member", {{"device/vendor", ""}, {"bonding_slave/state", "active"}}}};
  for (const auto& [name, files] : others) plant_ethernet(name, files);
  check();
  for (const auto& [name, files] : others) set("net/" + name, {{"carrier", "0"}, {"operstate", "down"}});
  for (const std::string& port : {ib1, std::string("infiniband/mlx5_2/ports/1")})
    set(port, {{"state", "1: DOWN"}, {"counters/link_downed", "99"}});
  set(ib0, {{"state", "1: DOWN"}, {"phys_state", "3: Disabled"}});
  set("net/eth0", {{"flags", "0x1002"}, {"operstate", "down"}});
  check();
  EXPECT_EQ(check(), "member is down");
}

}  // namespace
}  // namespace sadvise
