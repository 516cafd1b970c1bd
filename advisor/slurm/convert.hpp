#pragma once

#include <slurm/slurm.h>

#include <string>
#include <string_view>
#include <vector>

#include "models/core/snapshot.hpp"

// From libslurm's structures to ours.

namespace sadvise::slurm {

inline std::string text(const char* maybe_null) { return maybe_null == nullptr ? "" : maybe_null; }

inline bool has_slurmdbd(const slurm_conf_t& configuration) {
  return text(configuration.accounting_storage_type).ends_with("slurmdbd");
}

/// Throws the Error for a call that has just failed.
[[noreturn]] void fail(std::string_view action);

std::vector<std::string> host_names(const char* hostlist);

SlurmNode convert(const node_info_t& node);
SlurmPartition convert(const partition_info_t& partition, const slurm_conf_t& configuration);
SlurmJob convert(const slurm_job_info_t& job, const std::string& cluster);

}  // namespace sadvise::slurm
