#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace sadvise {

/// Many short rows of indexes in one block of memory.
class IndexRows {
 public:
  /// Adds to the row that is being built.
  void push(std::uint32_t index) { indexes_.push_back(index); }
  void end_row() { starts_.push_back(indexes_.size()); }

  std::size_t rows() const { return starts_.size() - 1; }
  std::span<const std::uint32_t> operator[](std::size_t row) const {
    return {indexes_.data() + starts_[row], indexes_.data() + starts_[row + 1]};
  }

  /// For each index below `columns`, the rows that hold it, ascending.
  IndexRows transposed(std::size_t columns) const {
    IndexRows result;
    result.starts_.assign(columns + 1, 0);
    for (const std::uint32_t index : indexes_) ++result.starts_[index + 1];
    std::partial_sum(result.starts_.begin(), result.starts_.end(), result.starts_.begin());
    result.indexes_.resize(indexes_.size());
    std::vector<std::size_t> next = result.starts_;
    for (std::size_t row = 0; row < rows(); ++row) {
      for (const std::uint32_t index : (*this)[row]) result.indexes_[next[index]++] = row;
    }
    return result;
  }

 private:
  std::vector<std::size_t> starts_{0};
  std::vector<std::uint32_t> indexes_;
};

/// Counts small indexes. Clearing costs only as much as was counted.
class IndexCounter {
 public:
  explicit IndexCounter(std::size_t limit) : counts_(limit) {}

  void add(std::span<const std::uint32_t> indexes) {
    for (const std::uint32_t index : indexes) {
      if (counts_[index]++ == 0) seen_.push_back(index);
    }
  }

  void clear() {
    for (const std::uint32_t index : seen_) counts_[index] = 0;
    seen_.clear();
  }

  std::uint32_t operator[](std::uint32_t index) const { return counts_[index]; }
  const std::vector<std::uint32_t>& seen() const { return seen_; }

 private:
  std::vector<std::uint32_t> counts_;
  std::vector<std::uint32_t> seen_;
};

}  // namespace sadvise
