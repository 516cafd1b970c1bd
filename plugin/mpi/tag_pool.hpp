#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <optional>

namespace sadvise::preload {

/// The tags 0 to 32,767, which every MPI has. Threads may take and return them at once.
class TagPool {
 public:
  /// Nothing if all are out.
  std::optional<int> take() {
    for (std::size_t word = 0; word < taken_.size(); ++word) {
      for (std::uint64_t seen = taken_[word]; seen != UINT64_MAX;) {
        const int bit = std::countr_one(seen);
        if (taken_[word].compare_exchange_weak(seen, seen | (std::uint64_t{1} << bit)))
          return static_cast<int>(word) * word_bits + bit;
      }
    }
    return std::nullopt;
  }

  void give_back(int tag) { taken_[tag / word_bits] &= ~(std::uint64_t{1} << (tag % word_bits)); }

 private:
  static constexpr int word_bits = 64;

  std::array<std::atomic<std::uint64_t>, 32768 / word_bits> taken_{};
};

}  // namespace sadvise::preload
