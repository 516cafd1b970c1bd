#pragma once

#include <slurm/slurm.h>

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "advisor/slurm/controller.hpp"

namespace sadvise::slurm {

/// The default topology, and those that partitions name. Slurm gives them no time stamp, so they are read
/// again whenever something has changed that can move a node.
class Topologies {
 public:
  /// For a new configuration.
  void forget() { read_for_.reset(); }

  void refresh(const slurm_conf_t& configuration, const node_info_msg_t& nodes,
               const partition_info_msg_t& partitions);

  /// The default one comes first, and none comes twice.
  const std::vector<SlurmTopology>& all() const { return all_; }

  /// See SlurmNode::block.
  std::string blocks_of(const std::string& node) const;

  /// Fills in what `result` says of its topology.
  void describe(const partition_info_t& partition, SlurmPartition& result) const;

 private:
  void add(const std::string& name, SlurmTopology topology);

  /// The nodes, their places and the partitions' topologies at the last reading, as one text.
  std::optional<std::string> read_for_;
  std::vector<SlurmTopology> all_;
  /// One for each of `all_`.
  std::vector<std::shared_ptr<const NodeGroups>> groups_;
  /// From a topology's name to its place in `all_`. The default one has the empty name.
  std::map<std::string, std::size_t> places_;
  std::unordered_map<std::string, std::string> blocks_;
};

}  // namespace sadvise::slurm
