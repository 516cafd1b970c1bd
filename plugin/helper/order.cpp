#include "plugin/helper/order.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "advisor/formats/config/slurm_options.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "plugin/helper/job_order.hpp"
#include "plugin/helper/mpi_symbols.hpp"
#include "plugin/helper/step.hpp"

namespace sadvise::helper {
namespace {

/// Whether `ranks` gives every node an equal share of the ranks, and keeps rank 0 on the first node, where
/// programs expect it.
bool is_order_of(std::vector<std::string> ranks, const std::vector<std::string>& nodes) {
  if (nodes.empty() || ranks.size() < nodes.size() || ranks.front() != nodes.front()) return false;
  std::vector<std::string> shares;
  for (std::size_t each = 0; each < ranks.size() / nodes.size(); ++each)
    shares.insert(shares.end(), nodes.begin(), nodes.end());
  std::ranges::sort(ranks);
  std::ranges::sort(shares);
  return ranks == shares;
}

/// A step whose --advise has `off`, `fast`, `mpi` or `pattern=` gets an order of its own. All other steps of
/// a job share one.
bool shares_job_order(const HelperInput& input, const Config& config) {
  const AdviseOptions advise_options = advise_options_of(input, config);
  return !advise_options.off && !advise_options.mpi && !advise_options.pattern &&
         advise_options.level == Level::exact;
}

Response response_with(const protocol::Ordered& ordered, const HelperInput& input) {
  Response response{{"memo " + protocol::encode(ordered)}};
  if (ordered.advice.action != Action::offered) return response;
  const std::vector<std::string> ranks = expand_hostlist(ordered.nodes);
  if (!is_order_of(ranks, expand_hostlist(input.variable("SLURM_JOB_NODELIST"))))
    throw Error("the order of ranks does not fit the allocation");
  response.lines.push_back(fmt::format("tasks {}", ranks.size()));
  response.lines.push_back("order " + compress_hostlist(ranks));
  return response;
}

protocol::Ordered apply_job_order(const std::string& job_order, const HelperInput& input) {
  if (job_order.empty()) return {{Action::none, ReasonCode::job_keeps_order}};
  const std::vector<std::string> nodes = expand_hostlist(job_order);
  // Where Slurm packs nodes, its own layout may be uneven; an even one then at least matches the earlier
  // step.
  const auto layout = read_tasks_per_node(
      input.options(),
      {static_cast<std::uint32_t>(nodes.size()), input.variable("SLURM_JOB_CPUS_PER_NODE"), false});
  if (const auto* const reason = std::get_if<Reason>(&layout)) return {{Action::none, *reason}};
  const std::uint32_t tasks_per_node = std::get<std::uint32_t>(layout);
  if (const auto reason = mpi_plugin_obstacle(input.variable("SLURM_MPI_TYPE"), tasks_per_node))
    return {{Action::none, *reason}};
  std::vector<std::string> ranks;
  for (const std::string& node : nodes) ranks.insert(ranks.end(), tasks_per_node, node);
  return {{Action::offered, ReasonCode::same_order}, compress_hostlist(ranks)};
}

protocol::Order order_request(const HelperInput& input, const Config& config) {
  const Program program = program_of(input);
  protocol::Order request{describe_step(program, input, config), shareable_options(input),
                          input.variable("SLURM_JOB_CPUS_PER_NODE"), input.variable("SLURM_MPI_TYPE")};
  if (request.step.links_mpi && !advise_options_of(input, config).pattern)
    request.patterns = possible_patterns(program.file, program.libraries);
  return request;
}

std::string each_node_once(const std::string& ranks) {
  std::vector<std::string> nodes = expand_hostlist(ranks);
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  return compress_hostlist(nodes);
}

}  // namespace

Response answer_order(const HelperInput& input, const Config& config, const protocol::Transport& daemon) {
  std::optional<JobOrder> job_order;
  if (shares_job_order(input, config)) {
    if (const auto& nodes = job_order.emplace(input).nodes())
      return response_with(apply_job_order(*nodes, input), input);
    job_order->save("");  // which is what the step gets if no answer comes
  }
  const protocol::Order request = order_request(input, config);
  const protocol::Ordered reply = protocol::call(daemon, request);
  Response response = response_with(reply, input);
  response.lines.push_back("memo " + protocol::encode(request.step));
  if (job_order && reply.advice.action == Action::offered) job_order->save(each_node_once(reply.nodes));
  return response;
}

std::optional<protocol::Ordered> applied_order(const HelperInput& input, const Config& config) {
  if (input.all("memo").empty()) return std::nullopt;
  const auto ordered = protocol::decode<protocol::Ordered>(input.text("memo"));
  if (ordered.advice.action != Action::offered || input.number("reordered") == 1) return ordered;
  if (ordered.advice.reason.code != ReasonCode::same_order && shares_job_order(input, config))
    JobOrder(input).save("");
  return protocol::Ordered{{Action::none, ReasonCode::order_refused}};
}

}  // namespace sadvise::helper
