#pragma once

#include <optional>
#include <string>

namespace sadvise::protocol {

struct Progress {
  /// From 0 to 1. Absent if the caller has no such request running.
  std::optional<double> share;
};

/// Asks how far another request of the same user has got.
struct GetProgress {
  static constexpr const char* path = "/v1/progress";
  using Reply = Progress;

  /// That request's Sadvise-Nonce header.
  std::string nonce;
};

}  // namespace sadvise::protocol
