#include "plugin/mpi/send_sampler.hpp"

#include <gtest/gtest.h>

#include <array>

namespace sadvise::preload {
namespace {

TEST(SendSampler, RecordsEverySendUntilThreadsOftenWait) {
  SendSampler sampler;
  for (int wait = 0; wait < 100; ++wait) sampler.note_contention();
  for (int send = 0; send < 1000; ++send) ASSERT_EQ(sampler.weight_of(8), 1);
}

TEST(SendSampler, ThenRecordsFewSmallSendsAndKeepsEachPeersShare) {
  SendSampler sampler;
  for (int wait = 0; wait < 10'000; ++wait) sampler.note_contention();
  EXPECT_EQ(sampler.weight_of(1 << 20), 1);

  constexpr int sends_per_peer = 400'000;
  std::array<std::int64_t, 4> counted{};
  int recorded = 0;
  for (int round = 0; round < sends_per_peer; ++round) {
    for (std::int64_t& peer : counted) {
      const std::int64_t weight = sampler.weight_of(8);
      peer += weight;
      recorded += weight > 0 ? 1 : 0;
    }
  }
  EXPECT_LT(recorded, sends_per_peer / 10);
  for (const std::int64_t peer : counted) EXPECT_NEAR(peer, sends_per_peer, 0.05 * sends_per_peer);
}

}  // namespace
}  // namespace sadvise::preload
