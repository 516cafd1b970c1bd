#pragma once

#include <optional>
#include <string>

#include "models/core/names.hpp"

namespace sadvise {

enum class RoutingMethod {
  tree,
  updown,
  in_transit,
  in_transit_rotation,
  dimension_order,
  adaptive,
  imported
};
constexpr auto names_of(RoutingMethod) {
  return std::array{"tree",     "updown",  "in-transit", "in-transit-rotation", "dimension-order",
                    "adaptive", "imported"};
}

enum class CongestionModel { fair, wormhole };
constexpr auto names_of(CongestionModel) { return std::array{"fair", "wormhole"}; }

/// How the site's fabric carries traffic.
struct RoutingChoice {
  /// Absent: the one that fits the topology.
  std::optional<RoutingMethod> method;
  /// The root switch of up*/down*. Empty: a well-placed one.
  std::string root;
  CongestionModel congestion = CongestionModel::fair;

  bool operator==(const RoutingChoice&) const = default;
};

}  // namespace sadvise
