#pragma once

#include "advisor/protocol/codec.hpp"

namespace sadvise::protocol {

struct ReportOverview {
  static constexpr const char* path = "/v1/report/overview";
  using Reply = Done;

  std::uint32_t nodes = 0;
};

}  // namespace sadvise::protocol
