// libFuzzer's entry to every parser. $FUZZ_TARGET names one, and each has its seeds in seeds/NAME.*.
// A parser may refuse its input with an Error. Any other exception is a finding, as is a broken promise
// below.

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <iostream>
#include <map>
#include <sstream>

#include "advisor/formats/accounting/job_lines.hpp"
#include "advisor/formats/accounting/sacct.hpp"
#include "advisor/formats/config/config.hpp"
#include "advisor/formats/config/slurm_options.hpp"
#include "advisor/formats/config/time_option.hpp"
#include "advisor/formats/config/words.hpp"
#include "advisor/formats/measurements/benchmark_output.hpp"
#include "advisor/formats/measurements/links_csv.hpp"
#include "advisor/formats/measurements/load_lines.hpp"
#include "advisor/formats/measurements/port_memory_file.hpp"
#include "advisor/formats/measurements/probe_lines.hpp"
#include "advisor/formats/measurements/profile_lines.hpp"
#include "advisor/formats/measurements/traffic_file.hpp"
#include "advisor/formats/measurements/verdicts_file.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "advisor/formats/text/shell_script.hpp"
#include "advisor/formats/topology/fabric_generator.hpp"
#include "advisor/formats/topology/ibroute.hpp"
#include "advisor/formats/topology/topology_file.hpp"
#include "advisor/jobs/record/spool.hpp"
#include "advisor/mpi/timings_file.hpp"
#include "advisor/mpi/tuning.hpp"
#include "advisor/weights/journal.hpp"
#include "messages.hpp"
#include "plugin/helper/helper_input.hpp"
#include "plugin/mpi/call_rules.hpp"
#include "plugin/select/equivalence.hpp"

namespace sadvise {
namespace {

using Input = const std::string&;

void require(bool promise) {
  if (!promise) std::abort();
}

/// Nothing if `read` refuses its input.
template <class Read>
auto accepted(Read read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const Error&) {
    return std::nullopt;
  }
}

TextFile file_of(Input input) { return {"/absent/input", input}; }

/// For the readers that take a path.
std::filesystem::path saved(Input input) {
  std::filesystem::path path = std::filesystem::temp_directory_path() / "fuzzer-input";
  std::ofstream(path, std::ios::binary) << input;
  return path;
}

void fuzz_topology(Input input) {
  // An Include must not reach this machine's files.
  if (lower_case(input).find("include") != std::string::npos && input.find('/') != std::string::npos) return;
  const auto topology = accepted([&] { return read_topology(file_of(input)); });
  if (topology && topology->cables.size() < 1000) accepted([&] { return Network::from_topology(*topology); });
}

void fuzz_fabric_description(Input input) {
  const auto dump = accepted([&] { return generate_fabric(input); });
  if (dump && dump->size() < 20'000) fuzz_topology(*dump);
}

/// Through the routing, which must cope with tables that lead in circles or nowhere.
void fuzz_ibroute(Input input) {
  static const Topology topology = read_topology(file_of(generate_fabric("hypercube 1 nodes=2")));
  accepted(
      [&] { return Network::from_topology(topology, {}, {}, read_ibroute(file_of(input))).route(0, 3); });
}

void fuzz_call_table(Input input) {
  static preload::CallRules rules;
  rules.read(saved(input).c_str(), "openmpi-4.1");
  constexpr std::uint64_t bytes = 1U << 20U;
  const auto [rule, sizes] = rules.find(Collective::bcast, Operands::data, 8, 64, bytes);
  require(sizes.contains(bytes));
  require(rule == nullptr ||
          (rules.serves(8, 64) && rules.may_replace(Collective::bcast, Operands::data, bytes)));
}

void fuzz_links(Input input) {
  static const Network network = Network::from_topology(read_topology(
      file_of("SwitchName=a Nodes=n[1-3]\nSwitchName=b Nodes=n4\nSwitchName=top Switches=a,b")));
  accepted([&] { return read_links(file_of(input), network); });
}

/// Each reader gets every input, with and without a node list.
void fuzz_benchmark(Input input) {
  static const Network network = Network::from_topology(read_topology(
      file_of("SwitchName=a Nodes=n[1-2]\nSwitchName=b Nodes=n[3-4]\nSwitchName=top Switches=a,b")));
  const TextFile file = file_of(input);
  recognise_benchmark(file);
  for (const std::vector<NodeId>& given : {std::vector<NodeId>{}, {0, 2}, {0, 1, 2, 3}}) {
    accepted([&] { return observations_of(read_mpigraph(file, given, network).readings); });
    accepted([&] { return observations_of(read_osu(file, given, network.cluster).readings); });
    accepted([&] { return judge_groups(read_nccl_tests(file, given, network.cluster), network.cluster); });
  }
}

/// Whatever a check finds in the file, the next must be able to read what it leaves there.
void fuzz_port_memory(Input input) {
  auto memories = accepted([&] { return read_port_memories(file_of(input), "1"); });
  if (!memories) return;
  const PortReading port{
      "eth0", PortKind::ethernet, "2", PortState::up, 125, {}, false, {{PortCounter::link_downs, 9}}};
  judge_ports({port}, {}, 1'800'000'000, *memories);
  require(read_port_memories(file_of(write_port_memories(*memories, "1")), "1").size() == memories->size());
}

void fuzz_hostlist(Input input) {
  const auto count = accepted([&] { return count_hostlist(input); });
  if (!count || *count > 2000) return;
  const std::vector<std::string> names = expand_hostlist(input);
  require(names.size() == *count && expand_hostlist(compress_hostlist(names)) == names);
}

/// What the command accepts, the daemon must accept too.
void fuzz_sacct(Input input) {
  std::istringstream stream(input);
  std::string lines;
  const auto summary = accepted([&] {
    return read_sacct(stream, "input",
                      [&](SacctJob job, std::uint64_t) { append_job_line(std::move(job), lines); });
  });
  require(!summary || read_job_lines(lines).size() == summary->jobs);
}

void fuzz_probe_lines(Input input) {
  accepted([&] { return read_probe_plan(input); });
  accepted([&] { return read_observation(input); });
  read_load_answer(input);
}

void fuzz_tuning(Input input) {
  find_tuning_in_script(input);
  files_sourced_by(input, {{"HOME", "/home/user"}, {"A", ""}});
  find_collective_tuning(file_of(input));
}

void fuzz_words(Input input) {
  const auto advise_options = accepted([&] { return read_words(input); });
  require(!advise_options ||
          write_words(read_words(write_words(*advise_options))) == write_words(*advise_options));
}

void fuzz_journal(Input input) {
  const auto changes = accepted([&] { return read_changes(input); });
  require(!changes || read_changes(write_changes(*changes)) == *changes);
}

/// Whatever a crash has left in the file, a line that is appended must be there at the next start.
void fuzz_spool(Input input) {
  const std::filesystem::path path = saved(input);
  jobs::Spool spool(path, 1, {});
  spool.append("next");
  require(jobs::Spool(path, 1, {}).backlog() == spool.backlog());
}

/// With the options among them, whose readers never fail. Line ends stand for zero bytes, to keep the seed
/// text.
void fuzz_facts(Input input) {
  std::string records = input;
  std::ranges::replace(records, '\n', '\0');
  const helper::HelperInput parsed(records);
  parsed.words();
  read_request(parsed.options());
  read_tasks_per_node(parsed.options(),
                      {4, parsed.variable("SLURM_JOB_CPUS_PER_NODE"), input.size() % 2 == 0});
}

/// All four messages between the selector and the daemon, with line ends for zero bytes.
void fuzz_selector(Input input) {
  namespace wire = protocol::selector;
  std::string bytes = input;
  std::ranges::replace(bytes, '\n', '\0');
  if (const auto answer = wire::decode_answer(bytes, 4)) {
    for (const std::string& proposal : answer->proposals)
      selector::is_equivalent(proposal, {.states = "iusn", .baseline = "1100"}, answer->groups);
  }
  if (const auto settings = wire::decode_settings(bytes))
    require(settings->deadline_ms <= wire::max_deadline_ms);
  if (const auto question = wire::decode_question(bytes)) question->job.cpus();
  wire::decode_report(bytes);
}

template <class Message>
void fuzz_message(Input input) {
  accepted([&] { return protocol::encode(protocol::decode<Message>(input)); });
}

/// The input's length picks the message, since a seed can hold the keys of many.
template <class... Messages>
void fuzz_messages(Input input) {
  constexpr std::array decoders{fuzz_message<Messages>...};
  decoders[input.size() % decoders.size()](input);
}

const std::map<std::string, std::function<void(Input)>> targets{
    {"benchmark", fuzz_benchmark},
    {"call_table", fuzz_call_table},
    {"config", [](Input input) { accepted([&] { return read_config(file_of(input)).policy_for("a,b"); }); }},
    {"fabric", fuzz_fabric_description},
    {"facts", fuzz_facts},
    {"hostlist", fuzz_hostlist},
    {"ibnetdiscover", fuzz_topology},
    {"ibroute", fuzz_ibroute},
    {"job_lines", [](Input input) { accepted([&] { return read_job_lines(input); }); }},
    {"journal", fuzz_journal},
    {"links", fuzz_links},
    {"messages", fuzz_messages<SADVISE_ALL_MESSAGES>},
    {"port_memory", fuzz_port_memory},
    {"printable", [](Input input) { require(printable(printable(input)) == printable(input)); }},
    {"probe_lines", fuzz_probe_lines},
    {"profile", [](Input input) { accepted([&] { return read_profile(input); }); }},
    {"sacct", fuzz_sacct},
    {"selector", fuzz_selector},
    {"spool", fuzz_spool},
    {"time_option", [](Input input) { accepted([&] { return parse_time_option(input, 1'800'000'000); }); }},
    {"timings", [](Input input) { accepted([&] { return read_timings(file_of(input), "openmpi-4.1"); }); }},
    {"topology", fuzz_topology},
    {"traffic", [](Input input) { accepted([&] { return read_traffic(file_of(input)); }); }},
    {"tuning", fuzz_tuning},
    {"verdicts", [](Input input) { accepted([&] { return read_verdicts(file_of(input)); }); }},
    {"words", fuzz_words},
};

/// A name that is not known lists those that are.
const std::function<void(Input)>& chosen_target() {
  const char* const name = std::getenv("FUZZ_TARGET");
  if (name != nullptr && targets.contains(name)) return targets.at(name);
  for (const auto& target : targets) std::cout << target.first << std::endl;
  std::_Exit(name == nullptr ? EXIT_SUCCESS : EXIT_FAILURE);
}

}  // namespace
}  // namespace sadvise

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const auto& target = sadvise::chosen_target();
  target(std::string(data, size));
  return 0;
}
