#include "advisor/slurm/leaks.hpp"

#include <span>

/// Exported, though not declared in slurm.h. It leaves a null pointer, so a release that does free the string
/// takes no harm.
extern "C" void slurm_xfree(void**);

namespace sadvise::slurm {
namespace {

template <class... Strings>
void free_strings(Strings*&... strings) {
  (slurm_xfree(reinterpret_cast<void**>(&strings)), ...);
}

// These are templates so that they can ask for members that only some releases have.

void free_strings_of_job(auto& job) {
  free_strings(job.admin_comment, job.cluster_features, job.cronspec, job.prefer, job.system_comment);
  if constexpr (requires { job.resv_ports; }) free_strings(job.resv_ports);
  if constexpr (requires { job.licenses_allocated; }) free_strings(job.licenses_allocated);
}

void free_strings_of_node(auto& node) {
  free_strings(node.bcast_address, node.comment, node.extra);
  if constexpr (requires { node.instance_type; }) free_strings(node.instance_type);
  if constexpr (requires { node.gpu_spec; }) free_strings(node.gpu_spec);
  if constexpr (requires { node.parameters; }) free_strings(node.parameters);
}

}  // namespace

void free_leaked_strings(job_info_msg_t& jobs) {
  for (auto& job : std::span(jobs.job_array, jobs.record_count)) free_strings_of_job(job);
}

void free_leaked_strings(node_info_msg_t& nodes) {
  for (auto& node : std::span(nodes.node_array, nodes.record_count)) free_strings_of_node(node);
}

void free_leaked_strings(partition_info_msg_t& partitions) {
  for (auto& partition : std::span(partitions.partition_array, partitions.record_count))
    free_strings(partition.nodesets);
}

}  // namespace sadvise::slurm
