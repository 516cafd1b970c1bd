#pragma once

#include "advisor/protocol/codec.hpp"

namespace sadvise::protocol {

struct StoreProfile {
  static constexpr const char* path = "/v1/profile";
  using Reply = Done;

  std::uint32_t job = 0;
};

}  // namespace sadvise::protocol
