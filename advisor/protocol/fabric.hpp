#pragma once

#include "advisor/protocol/codec.hpp"

namespace sadvise::protocol {

struct ImportRoutes {
  static constexpr const char* path = "/v1/import/routes";
  using Reply = Done;

  std::uint32_t switches = 0;
};

struct ReportRoutes {
  static constexpr const char* path = "/v1/routes";
  using Reply = Done;

  std::uint32_t switches = 0;
};

}  // namespace sadvise::protocol
