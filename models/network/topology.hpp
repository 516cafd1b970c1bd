#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "models/core/ids.hpp"

namespace sadvise {

/// One end of a link: a node or a switch.
struct Endpoint {
  bool is_node = false;
  std::uint32_t index = 0;

  bool operator==(const Endpoint&) const = default;
};

/// A connection that carries traffic both ways. Two ends may be joined by several.
struct Cable {
  Endpoint lower;
  SwitchId upper = 0;

  bool operator==(const Cable&) const = default;
};

/// What is plugged into what, without any figures. Switches are in the order of their file, which Slurm's
/// best fit depends on. Following cables upward never leads in a circle.
struct Topology {
  std::vector<std::string> nodes;
  std::vector<std::string> switches;
  std::vector<Cable> cables;

  bool operator==(const Topology&) const = default;
};

/// The order of Slurm's node table: digits compare as numbers, so n9 comes before n10.
bool natural_less(std::string_view left, std::string_view right);

}  // namespace sadvise
