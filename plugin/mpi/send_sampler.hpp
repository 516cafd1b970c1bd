#pragma once

#include <atomic>
#include <cstdint>

namespace sadvise::preload {

/// Threads that send many small messages at once would queue for the lock of the profile. Once they have
/// often met there, only a random sample of those messages is recorded, each for many.
class SendSampler {
 public:
  /// Under that lock, by a thread that had to wait for it.
  void note_contention() {
    if (++contentions_ == max_contentions) is_sampling_.store(true, std::memory_order_relaxed);
  }

  /// How many sends of this size the present one stands for. With 0 it is not recorded.
  std::int64_t weight_of(std::int64_t bytes) const {
    if (bytes > max_sampled_bytes || !is_sampling_.load(std::memory_order_relaxed)) return 1;
    // The high bits of Knuth's 64-bit linear congruential generator.
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return random_state >> (64U - sample_bits) == 0 ? 1U << sample_bits : 0;
  }

 private:
  static constexpr std::uint64_t max_contentions = 1000;
  static constexpr std::int64_t max_sampled_bytes = 16 << 10;
  static constexpr unsigned sample_bits = 6;

  [[gnu::tls_model("initial-exec")]] static constinit inline thread_local std::uint64_t random_state = 0;

  std::atomic<bool> is_sampling_ = false;
  std::uint64_t contentions_ = 0;
};

}  // namespace sadvise::preload
