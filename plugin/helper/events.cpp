#include "plugin/helper/events.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>

#include "advisor/formats/hostlist.hpp"
#include "advisor/formats/mpi_variables.hpp"
#include "advisor/formats/rules_name.hpp"
#include "advisor/formats/slurm_options.hpp"
#include "advisor/protocol/plugin.hpp"
#include "advisor/protocol/profile.hpp"
#include "models/schedules/catalogue.hpp"
#include "plugin/helper/preload.hpp"
#include "plugin/helper/step.hpp"

namespace sadvise::helper {
namespace {

/// Values that do not bear on a decision may be private: paths, comments, a script given with --wrap.
SlurmOptions shareable_options(const Facts& facts) {
  SlurmOptions options;
  for (const auto& [name, value] : facts.options())
    options[name] = needs_value(name) || name == "account" ? value : "";
  return options;
}

/// Every node keeps an equal share of the ranks, and rank 0 stays where programs look for it.
bool is_order_of(std::vector<std::string> ranks, const std::vector<std::string>& nodes) {
  if (nodes.empty() || ranks.size() < nodes.size() || ranks.front() != nodes.front()) return false;
  std::vector<std::string> shares;
  for (std::size_t each = 0; each < ranks.size() / nodes.size(); ++each)
    shares.insert(shares.end(), nodes.begin(), nodes.end());
  std::ranges::sort(ranks);
  std::ranges::sort(shares);
  return ranks == shares;
}

Response order(const Facts& facts, const Config& config, const protocol::Transport& daemon) {
  const protocol::Order request{describe_step(facts, config), shareable_options(facts),
                                facts.variable("SLURM_JOB_CPUS_PER_NODE")};
  const protocol::Ordered reply = protocol::call(daemon, request);
  Response response{{"memo " + protocol::encode(reply), "memo " + protocol::encode(request.step)}};
  if (reply.advice.action != Action::offered) return response;
  const std::vector<std::string> ranks = expand_hostlist(reply.nodes);
  if (!is_order_of(ranks, expand_hostlist(request.step.allocation)))
    throw Error("the daemon's order does not fit the allocation");
  response.lines.push_back(fmt::format("tasks {}", ranks.size()));
  response.lines.push_back("order " + compress_hostlist(ranks));
  return response;
}

/// The answer to this step's question about its order, as far as the plugin could act on it.
std::optional<protocol::Ordered> order_taken(const Facts& facts) {
  if (facts.all("memo").empty()) return std::nullopt;
  const auto ordered = protocol::decode<protocol::Ordered>(facts.text("memo"));
  if (ordered.advice.action != Action::offered || facts.number("reordered") == 1) return ordered;
  return protocol::Ordered{
      {Action::none, {"layout_uncertain", "srun has another number of tasks than was expected"}}};
}

Response submit(const Facts& facts, const protocol::Transport& daemon) {
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), HOST_NAME_MAX);
  protocol::Submit request{.options = shareable_options(facts),
                           .words = facts.words(),
                           .host = host.data(),
                           .session = static_cast<std::uint32_t>(facts.number("session"))};

  const protocol::Submitted reply = protocol::call(daemon, request);
  if (reply.token.empty() || reply.token.find_first_not_of("0123456789abcdef") != std::string::npos) {
    throw Error("the daemon's token is malformed");
  }
  return {{"token " + reply.token}, reply.summary};
}

MpiVariables variables_of(const protocol::Launched& reply, const protocol::Step& step, const Config& config) {
  std::vector<Hint> mpich;
  for (const auto& [collective, algorithm] : reply.mpich) {
    // A name that MPICH does not know aborts MPI_Init.
    bool is_checked = false;
    for (const Library library : step.libraries) {
      if (!is_openmpi(library)) is_checked = !parse_algorithm(library, collective, algorithm).name.empty();
    }
    if (is_checked) mpich.push_back({collective, {{0, algorithm}}});
  }
  MpiVariables variables = mpich_variables(mpich);
  if (reply.rules_digest && config.hints_directory) {
    const std::filesystem::path rules =
        *config.hints_directory / hint_file_name(HintFile::rules, *reply.rules_digest);
    if (access(rules.c_str(), R_OK) != 0) throw Error(fmt::format("{} cannot be read here", rules.string()));
    variables.merge(openmpi_variables(rules));
  }
  return variables;
}

Response launch(const protocol::Launch& request, const Facts& facts, const Config& config,
                const protocol::Transport& daemon) {
  const protocol::Launched reply = protocol::call(daemon, request);
  Response response{.summary = reply.summary};
  MpiVariables variables = request.step.no_hints ? MpiVariables{} : variables_of(reply, request.step, config);
  try {
    variables.merge(preload_variables(request, reply, facts, config));
  } catch (const Error& error) {
    response.summary += fmt::format(", which is left out: {}", error.what());
  }
  for (const auto& [name, value] : variables) {
    // The user's own tools come first, and see each call as the program made it.
    const std::string before = name == "LD_PRELOAD" ? facts.variable(name) : "";
    response.lines.push_back(fmt::format("set {}={}{}{}", name, before, before.empty() ? "" : ":", value));
    response.lines.push_back(fmt::format("set SADVISE_SET_{}={}", name, value));
  }
  return response;
}

Response launch_step(const Facts& facts, const Config& config, const protocol::Transport& daemon) {
  const std::vector<std::string> memos = facts.all("memo");
  protocol::Launch request = describe_launch(
      facts, config,
      memos.size() < 2 ? std::nullopt : std::optional(protocol::decode<protocol::Step>(memos[1])));
  request.order = order_taken(facts);
  return launch(request, facts, config, daemon);
}

}  // namespace

Response respond(const Facts& facts, const Config& config, const protocol::Transport& daemon) {
  const std::string& event = facts.text("event");
  const auto count = [&](const std::string& key) { return static_cast<std::uint32_t>(facts.number(key)); };
  if (event == "submit") return submit(facts, daemon);
  if (event == "order") return order(facts, config, daemon);
  if (event == "launch") return launch_step(facts, config, daemon);
  if (event == "batch") return launch(describe_batch_script(facts, config), facts, config, daemon);
  if (event == "profile") {
    protocol::call(daemon, protocol::StoreProfile{count("job"), facts.text("step"), facts.text("lines")});
    return {};
  }
  if (event != "finish") throw Error("the helper does not know the event " + event);
  protocol::call(daemon, protocol::FinishStep{count("job"), count("step"),
                                              static_cast<double>(facts.number("elapsed_ns")) * 1e-9});
  return {};
}

}  // namespace sadvise::helper
