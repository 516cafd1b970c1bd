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
  /// What only a fabric dump tells, else 0: the data rate that the ends agreed on, and their port numbers.
  double mb_s = 0;
  std::uint32_t lower_port = 0;
  std::uint32_t upper_port = 0;

  bool operator==(const Cable&) const = default;
};

/// What is plugged into what, without any measurement. Switches are in the order of Slurm's file, which its
/// best fit depends on. Following cables upward never leads in a circle, even on a torus.
struct Topology {
  std::vector<std::string> nodes;
  std::vector<std::string> switches;
  std::vector<Cable> cables;
  /// One for each switch if it comes from a fabric dump, else none.
  std::vector<std::uint64_t> switch_guids;

  bool operator==(const Topology&) const = default;
};

/// The name of a switch or an adapter that has no other.
std::string name_from_guid(std::uint64_t guid);
bool is_named_by_guid(std::string_view name);

/// The order of Slurm's node table: digits compare as numbers, so n9 comes before n10.
bool natural_less(std::string_view left, std::string_view right);

}  // namespace sadvise
