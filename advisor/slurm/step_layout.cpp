#include "advisor/slurm/step_layout.hpp"

#include <fmt/core.h>
#include <slurm/slurm.h>

#include <algorithm>
#include <map>
#include <memory>
#include <sstream>

#include "advisor/slurm/convert.hpp"
#include "advisor/system/child.hpp"
#include "models/core/error.hpp"

namespace sadvise::slurm {
namespace {

using NodesByFirstRank = std::map<std::uint32_t, std::string>;

std::vector<std::string> in_rank_order(const NodesByFirstRank& by_first_rank) {
  std::vector<std::string> nodes;
  nodes.reserve(by_first_rank.size());
  for (const auto& [rank, name] : by_first_rank) nodes.push_back(name);
  return nodes;
}

}  // namespace

std::vector<std::string> step_nodes_from_library(std::uint32_t job, std::uint32_t step) {
  slurm_step_id_t id{};
  id.job_id = job;
  id.step_id = step;
  id.step_het_comp = NO_VAL;
  const std::unique_ptr<slurm_step_layout_t, decltype(&slurm_job_step_layout_free)> layout(
      slurm_job_step_layout_get(&id), slurm_job_step_layout_free);
  if (!layout) fail(fmt::format("read the layout of step {}.{}", job, step));
  const std::vector<std::string> names = host_names(layout->node_list);
  NodesByFirstRank nodes;
  for (std::size_t index = 0; index < std::min<std::size_t>(names.size(), layout->node_cnt); ++index) {
    if (layout->tasks[index] > 0) nodes.emplace(layout->tids[index][0], names[index]);
  }
  return in_rank_order(nodes);
}

std::vector<std::string> step_nodes_from_sattach(std::uint32_t job, std::uint32_t step) {
  constexpr const char* script = R"(ulimit -c 0; exec "$0" --layout "$1" 2>/dev/null)";
  constexpr std::chrono::seconds timeout{3};
  const std::string id = fmt::format("{}.{}", job, step);
  const auto shown = run_with_timeout({"/bin/sh", "-c", script, SADVISE_SATTACH, id}, timeout);
  if (!shown || !shown->succeeded) {
    throw Error(fmt::format("cannot read the layout of step {}: sattach {}", id, shown ? "failed" : "hung"),
                Fault::unavailable);
  }
  return nodes_in_layout(shown->lines);
}

std::vector<std::string> nodes_in_layout(const std::vector<std::string>& lines) {
  NodesByFirstRank nodes;
  for (const std::string& line : lines) {
    // As in "Node 0 (n03), 2 task(s): 0 1".
    std::istringstream words(line);
    std::string label;
    std::string name;
    std::string skipped;
    std::uint32_t first_rank = 0;
    if (words >> label >> skipped >> name >> skipped >> skipped >> first_rank && label == "Node" &&
        name.starts_with('(') && name.ends_with("),"))
      nodes.emplace(first_rank, name.substr(1, name.size() - 3));
  }
  return in_rank_order(nodes);
}

}  // namespace sadvise::slurm
