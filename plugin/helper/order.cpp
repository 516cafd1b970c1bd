#include "plugin/helper/order.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "advisor/formats/text/hostlist.hpp"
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

/// The nodes in rank order, if Slurm could have laid the ranks out so on nodes with other names: each node
/// has one block of ranks. Node 0 must stay `nodes.front()`, which batch scripts name as the master.
std::optional<std::string> renumbered_nodes(std::vector<std::string> ranks,
                                            const std::vector<std::string>& nodes) {
  ranks.erase(std::unique(ranks.begin(), ranks.end()), ranks.end());
  if (ranks.size() != nodes.size() || ranks.front() != nodes.front()) return std::nullopt;
  return compress_hostlist(ranks);
}

Response response_with(const protocol::Ordered& ordered, const HelperInput& input) {
  Response response{{"memo " + protocol::encode(ordered)}};
  if (ordered.advice.action != Action::offered) return response;
  const std::vector<std::string> ranks = expand_hostlist(ordered.nodes);
  if (!is_order_of(ranks, expand_hostlist(input.variable("SLURM_JOB_NODELIST"))))
    throw Error("the order of ranks does not fit the allocation");
  response.lines.push_back(fmt::format("tasks {}", ranks.size()));
  response.lines.push_back("order " + compress_hostlist(ranks));
  if (const auto nodes = renumbered_nodes(ranks, expand_hostlist(input.variable("SLURM_JOB_NODELIST"))))
    response.lines.push_back("nodes " + *nodes);
  return response;
}

/// A plugin from before an upgrade does not say.
std::string mpi_plugin_of(const HelperInput& input) {
  return input.all("mpi_plugin").empty() ? input.variable("SLURM_MPI_TYPE") : input.text("mpi_plugin");
}

}  // namespace

Response answer_order(const HelperInput& input, const Config& config, const protocol::Transport& daemon) {
  const AdviseOptions advise_options = advise_options_of(input, config);
  const Program program = program_of(input);
  protocol::Order request{describe_step(program, input, config), shareable_options(input),
                          input.variable("SLURM_JOB_CPUS_PER_NODE"), mpi_plugin_of(input)};
  if (request.step.links_mpi && advise_options.permits_rank_order() && !advise_options.pattern)
    request.patterns = possible_patterns(program.file, program.libraries);

  protocol::Ordered reply = protocol::call(daemon, request);
  // A daemon of an earlier release offers an order to a step without words too.
  if (reply.advice.action == Action::offered && !advise_options.permits_rank_order())
    reply = {{Action::none, ReasonCode::order_not_asked}};
  Response response = response_with(reply, input);
  response.lines.push_back("memo " + protocol::encode(request.step));
  return response;
}

std::optional<protocol::Ordered> applied_order(const HelperInput& input) {
  if (input.all("memo").empty()) return std::nullopt;
  const auto ordered = protocol::decode<protocol::Ordered>(input.text("memo"));
  if (ordered.advice.action != Action::offered || input.number("reordered") == 1) return ordered;
  return protocol::Ordered{{Action::none, ReasonCode::order_refused}};
}

}  // namespace sadvise::helper
