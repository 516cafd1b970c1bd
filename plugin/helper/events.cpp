#include "plugin/helper/events.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <climits>

#include "advisor/formats/mpi_variables.hpp"
#include "advisor/formats/rules_name.hpp"
#include "advisor/formats/slurm_options.hpp"
#include "advisor/protocol/plugin.hpp"
#include "models/schedules/catalogue.hpp"
#include "plugin/helper/step.hpp"

namespace sadvise::helper {
namespace {

Response submit(const Facts& facts, const protocol::Transport& daemon) {
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), HOST_NAME_MAX);
  protocol::Submit request{.words = facts.words(), .host = host.data(), .session = static_cast<std::uint32_t>(facts.number("session"))};
  // Other values may be private: paths, comments, a script given with --wrap.
  for (const auto& [name, value] : facts.options()) request.options[name] = needs_value(name) || name == "account" ? value : "";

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
    const std::filesystem::path rules = *config.hints_directory / rules_file_name(*reply.rules_digest);
    if (access(rules.c_str(), R_OK) != 0) throw Error(fmt::format("{} cannot be read here", rules.string()));
    variables.merge(openmpi_variables(rules));
  }
  return variables;
}

Response launch(const protocol::Launch& request, const Config& config, const protocol::Transport& daemon) {
  const protocol::Launched reply = protocol::call(daemon, request);
  Response response{.summary = reply.summary};
  if (request.step.no_hints) return response;
  for (const auto& [name, value] : variables_of(reply, request.step, config)) {
    response.lines.push_back(fmt::format("set {}={}", name, value));
    response.lines.push_back(fmt::format("set SADVISE_SET_{}={}", name, value));
  }
  return response;
}

}  // namespace

Response respond(const Facts& facts, const Config& config, const protocol::Transport& daemon) {
  const std::string& event = facts.text("event");
  const auto count = [&](const std::string& key) { return static_cast<std::uint32_t>(facts.number(key)); };
  if (event == "submit") return submit(facts, daemon);
  if (event == "launch") return launch({describe_step(facts, config), count("step"), count("nodes"), count("tasks")}, config, daemon);
  if (event == "batch") return launch(describe_batch_script(facts, config), config, daemon);
  if (event != "finish") throw Error("the helper does not know the event " + event);
  protocol::call(daemon, protocol::FinishStep{count("job"), count("step"), static_cast<double>(facts.number("elapsed_ns")) * 1e-9});
  return {};
}

}  // namespace sadvise::helper
