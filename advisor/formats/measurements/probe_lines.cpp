#include "advisor/formats/measurements/probe_lines.hpp"

#include <fmt/format.h>

#include "advisor/formats/text/text.hpp"

namespace sadvise {
namespace {

std::string write_experiment(const Experiment& experiment) {
  return fmt::format("{}:{}", name_of(experiment.kind), fmt::join(experiment.nodes, ","));
}

Experiment read_experiment(std::string_view word) {
  const std::size_t colon = word.find(':');
  return {parse_named<ExperimentKind>(word.substr(0, colon)), split_list(word.substr(colon + 1))};
}

}  // namespace

std::string write_probe_plan(const std::vector<ProbeRound>& rounds) {
  std::string text;
  for (const ProbeRound& round : rounds) {
    for (const Experiment& experiment : round) text += write_experiment(experiment) + ' ';
    text += '\n';
  }
  return text;
}

std::vector<ProbeRound> read_probe_plan(std::string_view text) {
  std::vector<ProbeRound> rounds;
  for (const std::string& line : split_list(text, '\n')) {
    ProbeRound& round = rounds.emplace_back();
    for (const std::string& word : split_list(line, ' ')) round.push_back(read_experiment(word));
  }
  return rounds;
}

std::string write_observation(const Observation& observation) {
  return fmt::format("observed {} {} {} {}", write_experiment(observation.experiment), observation.bytes,
                     observation.seconds.value, observation.seconds.uncertainty);
}

std::optional<Observation> read_observation(std::string_view line) {
  const std::vector<std::string> words = split_list(line, ' ');
  if (words.size() != 5 || words[0] != "observed") return std::nullopt;
  const auto bytes = parse_count(words[2]);
  const auto seconds = parse_number(words[3]);
  const auto uncertainty = parse_number(words[4]);
  if (!bytes || !seconds || !uncertainty) return std::nullopt;
  return Observation{read_experiment(words[1]), *bytes, {*seconds, *uncertainty}};
}

std::string write_node_speed(const NodeSpeedReading& speed) {
  return fmt::format("computed {} {} {}", speed.node, speed.operations_per_second,
                     speed.memory_bytes_per_second);
}

std::optional<NodeSpeedReading> read_node_speed(std::string_view line) {
  const std::vector<std::string> words = split_list(line, ' ');
  if (words.size() != 4 || words[0] != "computed") return std::nullopt;
  const auto operations = parse_number(words[2]);
  const auto bytes = parse_number(words[3]);
  if (!operations || !bytes) return std::nullopt;
  return NodeSpeedReading{words[1], *operations, *bytes};
}

}  // namespace sadvise
