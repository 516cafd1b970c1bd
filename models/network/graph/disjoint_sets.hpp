#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

namespace sadvise {

/// Union-find over the numbers below a size. A set is identified by its lowest member.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t size) : lower_(size) { std::iota(lower_.begin(), lower_.end(), 0); }

  std::uint32_t set_of(std::uint32_t member) {
    while (lower_[member] != member) member = lower_[member] = lower_[lower_[member]];
    return member;
  }

  void join(std::uint32_t one, std::uint32_t other) {
    one = set_of(one);
    other = set_of(other);
    lower_[std::max(one, other)] = std::min(one, other);
  }

 private:
  std::vector<std::uint32_t> lower_;
};

}  // namespace sadvise
