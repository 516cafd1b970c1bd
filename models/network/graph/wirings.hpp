#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "models/core/ids.hpp"

// Textbook fabrics. A size that makes no such fabric, or one past the limit on switches, is an Error.

namespace sadvise {

struct Wiring {
  std::vector<std::string> names;
  /// How many switches take nodes. They come first.
  std::size_t leaves = 0;
  std::vector<std::pair<SwitchId, SwitchId>> cables;
};

/// {leaves, spines}, or {pods, leaves a pod, spines a pod, cores a spine} for three levels.
Wiring fat_tree_wiring(std::span<const std::size_t> sizes);

/// A torus or a mesh, numbered row by row. A hypercube is a mesh with sides of 2.
Wiring grid_wiring(std::span<const std::size_t> sides, bool wraps);

/// A random connected graph with `links` cables at each switch, and at most one between any two.
Wiring irregular_wiring(std::size_t switches, std::size_t links, std::uint32_t seed);

/// Removes cables at random, but none that would split the fabric.
void fail_cables(Wiring& wiring, std::size_t count, std::uint32_t seed);

}  // namespace sadvise
