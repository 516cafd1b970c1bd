#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/core/reason.hpp"

namespace sadvise {

/// An amount of one generic resource, such as four a100 of the name gpu.
struct Gres {
  std::string name;
  /// In a request, empty means any.
  std::string type;
  std::uint64_t count = 1;

  bool operator==(const Gres&) const = default;
};

/// Reads a list as users and Slurm write it: "gpu:a100:4(S:0-1),gres:nic,bandwidth:no_consume:4G".
std::vector<Gres> parse_gres(std::string_view list);

/// What a job asks of Slurm, as far as it bears on the choice of nodes.
struct Request {
  /// Why the choice must be left to Slurm, whatever the cluster's state. The rest may then be incomplete.
  std::optional<Reason> left_to_slurm;

  std::optional<std::uint32_t> nodes;
  std::optional<std::uint32_t> tasks;
  std::optional<std::uint32_t> tasks_per_node;

  std::uint32_t cpus_per_task = 1;
  std::uint32_t cpus_per_gpu = 0;
  std::uint32_t min_cpus_per_node = 1;
  /// The most that it will use.
  std::optional<std::uint32_t> threads_per_core;
  bool overcommit = false;
  bool exclusive = false;

  /// At most one is set. 0 asks for all of a node's memory.
  std::optional<std::uint64_t> memory_per_node_mb;
  std::optional<std::uint64_t> memory_per_cpu_mb;
  std::optional<std::uint64_t> memory_per_gpu_mb;

  std::vector<Gres> gres_per_node;
  std::vector<Gres> gres_per_task;

  /// A node needs one feature out of each list.
  std::vector<std::vector<std::string>> features;
  /// Empty means the default partition.
  std::vector<std::string> partitions;
  std::vector<std::string> excluded_nodes;

  /// The most that it will run.
  std::optional<std::uint32_t> tasks_per_core;
  std::optional<std::uint32_t> tasks_per_socket;
  /// The size of the disk that a node must have; Slurm does not share it out.
  std::uint64_t temporary_disk_mb = 0;
};

}  // namespace sadvise
