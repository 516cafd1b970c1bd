#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "models/network/graph/topology.hpp"

// Slurm mostly calls a node n1, where the fabric and MPI programs say n1.example.org. Some sites give Slurm
// the full names, and some have names with dots that are no domains.

namespace sadvise {

/// Up to the first dot. An IP address stays whole.
std::string_view short_host_name(std::string_view name);

/// Whether the names are equal, or one is the other with a domain after it. Letter case does not count.
bool is_same_host(std::string_view one, std::string_view other);

/// Finds hosts under whichever form of their names.
class HostIndex {
 public:
  explicit HostIndex(const std::vector<std::string>& names);

  /// The name that is equal to this one, or else the only one that is of the same host.
  std::optional<std::string> find(const std::string& name) const;

 private:
  /// By short name in lower case.
  std::unordered_multimap<std::string, std::string> names_;
};

/// Gives the topology's nodes the names that Slurm has for them. `slurm_names` need not be complete: if they
/// show that Slurm leaves the domain out, it is left out everywhere. Where they show nothing, it is left out
/// of a fabric dump, and kept in one of Slurm's own files. Different hosts never get one name, and one host
/// that is listed under two names becomes one node.
Topology with_slurm_names(Topology topology, const std::vector<std::string>& slurm_names);

}  // namespace sadvise
