#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "models/network/graph/cluster.hpp"

namespace sadvise {

/// For each of some leaf switches, its ancestors from the top down to itself, always following a switch's
/// first parent. Each path is padded to a common length with a number that no other has.
class AncestorPaths {
 public:
  AncestorPaths() = default;
  AncestorPaths(const Cluster& cluster, std::span<const SwitchId> leaves);

  std::size_t length() const { return length_; }
  std::span<const SwitchId> of(std::size_t index) const { return {&switches_[index * length_], length_}; }

  /// The first depth at which two paths differ, or `length` for a path with itself.
  std::size_t divergence_depth(std::size_t one, std::size_t other) const {
    const SwitchId* first = &switches_[one * length_];
    return std::mismatch(first, first + length_, &switches_[other * length_]).first - first;
  }

  /// Switches that share a parent share all of them, as in a tree or an intact fat tree.
  bool is_regular() const { return is_regular_; }

 private:
  std::size_t length_ = 0;
  std::vector<SwitchId> switches_;
  bool is_regular_ = true;
};

}  // namespace sadvise
