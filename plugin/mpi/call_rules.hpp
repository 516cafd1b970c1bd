#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <string_view>

#include "models/schedules/call_table.hpp"

namespace sadvise::preload {

/// The advisor's rules for one library.
class CallRules {
 public:
  /// Takes that library's part of the table. A file that is missing or in any way malformed leaves it empty.
  void read(const char* path, std::string_view library);

  /// Makes it hold `size` rules, and returns their storage. Call `summarise` once they are filled in.
  std::span<CallRule> resize(std::size_t size) { return std::span(rules_).first(size_ = size); }
  void summarise();

  std::size_t size() const { return size_; }

  /// Whether a call like this has a candidate on some communicator, to within a factor of two in size.
  bool may_replace(Collective collective, Operands operands, std::int64_t bytes) const {
    return (sizes_of(collective, operands).any & bit_of(bytes)) != 0;
  }
  /// The same for the rules that are used always.
  bool may_always_replace(Collective collective, Operands operands, std::int64_t bytes) const {
    return (sizes_of(collective, operands).always & bit_of(bytes)) != 0;
  }

  /// Whether some call has a candidate on a communicator of this shape.
  bool serves(std::uint32_t nodes, std::uint32_t ranks) const;

  struct Match {
    /// Null leaves the call to the library.
    const CallRule* rule = nullptr;
    /// All these sizes have the same answer.
    Bounds bytes;
  };
  Match find(Collective collective, Operands operands, std::uint32_t nodes, std::uint32_t ranks,
             std::uint64_t bytes) const;

 private:
  /// A bit for each power of two.
  struct Sizes {
    std::uint64_t any;
    std::uint64_t always;
  };

  static std::uint64_t bit_of(std::uint64_t bytes) { return std::bit_floor(bytes); }
  const Sizes& sizes_of(Collective collective, Operands operands) const {
    return sizes_[static_cast<std::size_t>(collective)][static_cast<std::size_t>(operands)];
  }

  std::size_t size_ = 0;
  std::array<std::array<Sizes, names_of(Operands{}).size()>, all_collectives.size()> sizes_{};
  std::array<CallRule, max_call_rules> rules_;
};

}  // namespace sadvise::preload
