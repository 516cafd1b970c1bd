#include "plugin/helper/events.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>

#include "advisor/formats/text/text.hpp"
#include "advisor/mpi/hint_files.hpp"
#include "advisor/mpi/libraries.hpp"
#include "advisor/protocol/plugin.hpp"
#include "advisor/protocol/profile.hpp"
#include "plugin/helper/launcher.hpp"
#include "plugin/helper/order.hpp"
#include "plugin/helper/preload.hpp"
#include "plugin/helper/script.hpp"
#include "plugin/helper/step.hpp"

namespace sadvise::helper {
namespace {

Response submit(const HelperInput& input, const protocol::Transport& daemon) {
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), HOST_NAME_MAX);
  protocol::Submit request{.options = shareable_options(input),
                           .words = input.words(),
                           .host = host.data(),
                           .session = static_cast<std::uint32_t>(input.number("session"))};
  // A script that sets SADVISE=off would do so only after its nodes were chosen, so that is honoured now.
  const bool script_says_off = may_turn_advice_off(submitted_text(input));
  if (script_says_off) request.words.emplace_back("off");

  const protocol::Submitted reply = protocol::call(daemon, request);
  if (reply.token.empty() || reply.token.find_first_not_of("0123456789abcdef") != std::string::npos) {
    throw Error("the daemon's token is malformed");
  }
  Response response{{"token " + reply.token}, reply.summary};
  if (script_says_off) response.lines.emplace_back("script off");
  return response;
}

/// The numbers of a rules file, in one line.
std::string without_comments(const std::string& rules) {
  std::string numbers;
  for (const std::string& line : split_list(rules, '\n'))
    numbers.append(line.substr(0, line.find('#'))).push_back(' ');
  return numbers;
}

/// The reply's hints that need no file. An algorithm's name that the library does not know can abort
/// MPI_Init.
std::vector<Hint> checked_hints(const protocol::Launched& reply, const MpiLibrary& library) {
  std::vector<Hint> hints;
  hints.reserve(reply.mpich.size());
  for (const auto& [collective, algorithm] : reply.mpich)
    hints.push_back({collective, {{0, std::string(library.parse_algorithm(collective, algorithm).name)}}});
  return hints;
}

MpiVariables variables_of(const protocol::Launched& reply, const protocol::Step& step, const Config& config) {
  MpiVariables variables;
  for (const LibraryName& name : step.libraries) {
    const MpiLibrary& library = mpi_library(name);
    if (!library.takes_rules_file()) {
      if (step.links_mpi) variables.merge(library.hint_variables(checked_hints(reply, library), ""));
    } else if (reply.rules_digest && config.hints_directory) {
      const std::filesystem::path rules =
          *config.hints_directory / hint_file_name(HintFile::rules, *reply.rules_digest);
      const std::string content = read_file_start(rules);
      if (content.empty()) throw Error(fmt::format("{} cannot be read here", rules.string()));
      variables.merge(library.hint_variables({}, rules));
      variables["SADVISE_MPI_RULES"] = without_comments(content);
    }
  }
  return variables;
}

Response launch(const protocol::Launch& request, const HelperInput& input, const Config& config,
                const protocol::Transport& daemon) {
  const protocol::Launched reply = protocol::call(daemon, request);
  Response response{.summary = reply.summary};
  MpiVariables variables = request.step.no_hints ? MpiVariables{} : variables_of(reply, request.step, config);
  variables.merge(preload_variables(request, reply, input, config));
  for (const auto& [name, value] : variables) {
    // The user's own preloaded libraries stay first, so that they see each call as the program made it.
    const std::string before = name == "LD_PRELOAD" ? input.variable(name) : "";
    response.lines.push_back(fmt::format("set {}={}{}{}", name, before, before.empty() ? "" : ":", value));
    response.lines.push_back(fmt::format("set SADVISE_SET_{}={}", name, value));
  }
  return response;
}

Response launch_step(const HelperInput& input, const Config& config, const protocol::Transport& daemon) {
  const std::vector<std::string> saved_state = input.all("memo");
  protocol::Launch request = describe_launch(
      input, config,
      saved_state.size() < 2 ? std::nullopt
                             : std::optional(protocol::decode<protocol::Step>(saved_state[1])));
  request.order = applied_order(input);
  return launch(request, input, config, daemon);
}

bool has_our_variables(const HelperInput& input) {
  return std::ranges::any_of(input.variables(),
                             [](const auto& entry) { return entry.first.starts_with("SADVISE_SET_"); });
}

}  // namespace

Response respond(const HelperInput& input, const Config& config, const protocol::Transport& daemon) {
  const std::string& event = input.text("event");
  const auto count = [&](const std::string& key) { return static_cast<std::uint32_t>(input.number(key)); };
  if (event == "submit") return submit(input, daemon);
  if (event == "order") return answer_order(input, config, daemon);
  if (event == "launch") return launch_step(input, config, daemon);
  if (event == "batch") return launch(describe_batch_script(input, config), input, config, daemon);
  if (event == "launcher") return answer_launcher(input, config);
  if (event == "confirm") {
    protocol::call(daemon, protocol::ConfirmLaunch{count("job"), count("step"), true});
  } else if (event == "mpirun") {
    protocol::call(daemon, protocol::ConfirmLaunch{count("job"), std::nullopt, has_our_variables(input)});
  } else if (event == "profile") {
    protocol::call(daemon, protocol::StoreProfile{count("job"), input.text("step"), input.text("lines")});
  } else if (event == "missing_preload") {
    protocol::call(daemon, protocol::ReportMissingPreload{count("job")});
  } else if (event == "finish") {
    protocol::call(daemon, protocol::FinishStep{count("job"), count("step"),
                                                static_cast<double>(input.number("elapsed_ns")) * 1e-9});
  } else {
    throw Error("the helper does not know the event " + event);
  }
  return {};
}

}  // namespace sadvise::helper
