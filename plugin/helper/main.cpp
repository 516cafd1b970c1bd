// sadvise-ask: the plugin's helper. It takes the plugin's records on standard input, up to an empty record,
// and answers in lines:
//   budget MILLISECONDS   first: how long it will take at most
//   say TEXT              for the user
//   done                  last: without it, nothing but `say` counts
// and those of events.hpp. Libraries, name look-ups and waits all live here, so that none can take srun down.

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <future>
#include <iostream>

#include "advisor/formats/config/words.hpp"
#include "advisor/http/client.hpp"
#include "advisor/system/accounts.hpp"
#include "plugin/helper/circuit_breaker.hpp"
#include "plugin/helper/events.hpp"

namespace sadvise::helper {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::size_t max_reply_bytes = std::size_t{4} << 20U;

void print_line(std::string_view line) { std::cout << printable(line) << std::endl; }

/// A mistyped word is reported to the user even without `verbose`. The daemon then leaves the job alone,
/// since the user may have meant "off".
bool is_verbose(const HelperInput& input, const Config& config, bool is_first_question) {
  AdviseOptions advise_options = read_words(config.policy.advise);
  try {
    for (const std::string& source : input.words()) advise_options = read_words(source, advise_options);
  } catch (const Error& error) {
    if (is_first_question) print_line(fmt::format("say no advice: {}", error.what()));
    return false;
  }
  return advise_options.verbose;
}

/// Nothing if the site wants no question asked, or its file is wrong.
std::optional<Config> usable_config(const HelperInput& input) {
  std::string cause = "the site has turned it off";
  try {
    if (Config config = load_config(input.text("config")); !config.off_everywhere()) return config;
  } catch (const Error& error) {
    cause = error.what();
  }
  if (is_verbose(input, Config{}, /*is_first_question=*/false)) print_line("say no advice: " + cause);
  return std::nullopt;
}

/// Returns whether the answer is complete, and so ended with `done`.
bool answer(const HelperInput& input, const Config& config) {
  const Clock::time_point deadline =
      Clock::time_point(std::chrono::nanoseconds(input.number("counted_from_ns"))) + config.deadline;
  const auto budget = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
  print_line(fmt::format("budget {}", budget.count()));
  const bool verbose = is_verbose(input, config, input.number("question") == 0);

  // A submission always asks: it has no job yet, and its question is what closes another job's lease.
  std::optional<CircuitBreaker> breaker;
  if (!input.all("job").empty()) breaker.emplace(input.number("job"));
  const bool may_ask = !breaker || !breaker->is_open();
  bool has_asked = false;
  const protocol::Transport transport = [&](const std::string& path, const std::string& body) {
    if (!may_ask) throw Error("the daemon did not answer this job's last steps");
    has_asked = true;
    const http::Daemon daemon{config.host, config.port, find_account(config.user).user_id};
    return http::connect_to(daemon, {config.deadline * 2, max_reply_bytes})(path, body);
  };

  // libcurl's timeout bounds neither a name look-up nor MUNGE, so the work runs beside a thread that only
  // waits.
  auto response = std::async(std::launch::async, [&] { return respond(input, config, transport); });
  // The wait ends at 90% of the deadline, so that this process exits before the plugin would kill it.
  if (response.wait_until(deadline - config.deadline / 10) == std::future_status::timeout) {
    if (verbose)
      print_line(fmt::format("say no advice: there was no answer within {} ms", config.deadline.count()));
    if (breaker) breaker->record_timeout();
    std::_Exit(EXIT_FAILURE);
  }
  if (breaker && has_asked) breaker->record_answer();
  try {
    const Response result = response.get();
    for (const std::string& line : result.lines) print_line(line);
    if (verbose && !result.summary.empty()) print_line("say " + result.summary);
    print_line("done");
    return true;
  } catch (const Error& error) {
    if (verbose) print_line(fmt::format("say no advice: {}", error.what()));
    return false;
  }
}

/// Empty at the end of the input.
std::string read_question() {
  std::string records;
  for (std::string record; std::getline(std::cin, record, '\0') && !record.empty();) records += record + '\0';
  return records;
}

void serve() {
  for (std::string records; !(records = read_question()).empty();) {
    alarm(0);
    const HelperInput input(records);
    // This process has no environment of its own, and Slurm's file says where munged listens.
    setenv("SLURM_CONF", input.variable("SLURM_CONF").c_str(), 0);
    const auto config = usable_config(input);
    if (!config || !answer(input, *config)) return;
    alarm(1);  // ends this process, so that a job that must queue does not keep it
  }
}

}  // namespace
}  // namespace sadvise::helper

int main() {
  using namespace sadvise::helper;
  try {
    serve();
  } catch (const std::exception& error) {
    std::cerr << "sadvise-ask: " << error.what() << '\n';
  }
  std::_Exit(EXIT_SUCCESS);  // the job is waiting, and the libraries' clean-up serves nobody
}
