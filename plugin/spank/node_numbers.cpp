#include "plugin/spank/node_numbers.hpp"

#include <sys/random.h>

#include <cstdlib>
#include <cstring>
#include <stdexcept>

#include "plugin/spank/check_in.hpp"

namespace sadvise::plugin {
namespace {

/// "JOB STEP PORT TOKEN HOSTLIST". A name that starts with SLURM reaches the nodes whatever --export says.
constexpr const char* offer_variable = "SLURM_SADVISE_NODE_NUMBERS";
constexpr std::size_t max_offer_bytes = std::size_t{64} << 10U;

/// In slurmstepd and its tasks: the nodes in rank order, once all have checked in.
std::string& agreed_hostlist() {
  static auto* const only = new std::string;
  return *only;
}

std::string job_variable(spank_t spank, const char* name) {
  std::string value(max_offer_bytes, '\0');
  if (spank_getenv(spank, name, value.data(), static_cast<int>(value.size())) != ESPANK_SUCCESS) return {};
  value.resize(std::strlen(value.c_str()));
  return value;
}

std::uint32_t item(spank_t spank, spank_item_t name) {
  std::uint32_t value = 0;
  if (spank_get_item(spank, name, &value) != ESPANK_SUCCESS)
    throw std::runtime_error("Slurm withholds an item");
  return value;
}

std::string prefix_for(std::uint32_t job, std::uint32_t step) {
  return std::to_string(job) + ' ' + std::to_string(step) + ' ';
}

}  // namespace

void offer_node_numbers(const ReorderedStep& step) {
  std::uint64_t token = 0;
  if (step.hostlist.size() > max_offer_bytes / 2 || getrandom(&token, sizeof token, GRND_NONBLOCK) < 0)
    return;
  const std::optional<std::uint16_t> port = await_nodes(step.node_count, token);
  if (!port) return;
  const std::string offer = prefix_for(step.job, step.number) + std::to_string(*port) + ' ' +
                            std::to_string(token) + ' ' + step.hostlist;
  setenv(offer_variable, offer.c_str(), 1);
}

void check_in_with_srun(spank_t spank) {
  const std::string offer = job_variable(spank, offer_variable);
  if (offer.empty()) return;
  spank_unsetenv(spank, offer_variable);

  // A task on a node without the plugin passes the offer on to the steps and jobs that it starts.
  const std::string prefix = prefix_for(item(spank, S_JOB_ID), item(spank, S_JOB_STEPID));
  if (!offer.starts_with(prefix)) return;
  char* rest = nullptr;
  const auto port = static_cast<std::uint16_t>(std::strtoul(&offer[prefix.size()], &rest, 10));
  const std::uint64_t token = std::strtoull(rest, &rest, 10);
  if (*rest != ' ') return;
  std::string hostlist = rest + 1;
  if (check_in(job_variable(spank, "SLURM_SRUN_COMM_HOST"), port, token, item(spank, S_JOB_NODEID)))
    agreed_hostlist() = std::move(hostlist);
}

void renumber_node(spank_t spank) {
  if (agreed_hostlist().empty()) return;
  const std::uint32_t number = item(spank, S_TASK_GLOBAL_ID) / item(spank, S_JOB_LOCAL_TASK_COUNT);
  spank_setenv(spank, "SLURM_NODEID", std::to_string(number).c_str(), 1);
  for (const char* const name : {"SLURM_STEP_NODELIST", "SLURM_JOB_NODELIST", "SLURM_NODELIST"})
    spank_setenv(spank, name, agreed_hostlist().c_str(), 1);
}

}  // namespace sadvise::plugin
