#include "advisor/queries/network/measurements.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <set>
#include <utility>

#include "advisor/formats/text/hostlist.hpp"
#include "models/core/plural.hpp"

namespace sadvise::queries {
namespace {

bool could_be_probed(const Observation& observation) {
  const auto& [kind, nodes] = observation.experiment;
  const bool fits = kind == ExperimentKind::crossing
                        ? !nodes.empty() && nodes.size() % 2 == 0
                        : nodes.size() == (kind == ExperimentKind::one_to_two ? 3 : 2);
  // A day is longer than any probe, and keeps all that is derived finite.
  const auto is_time = [](double seconds) { return seconds == 0 || (seconds > 1e-12 && seconds < 86400); };
  return fits && kind != ExperimentKind::dead_pair &&
         std::set(nodes.begin(), nodes.end()).size() == nodes.size() && is_time(observation.seconds.value) &&
         observation.seconds.uncertainty >= 0;
}

/// A file may hold thousands of dead pairs.
std::string first_few(std::vector<std::string> names) {
  constexpr std::size_t most = 5;
  const std::size_t further = names.size() - std::min(names.size(), most);
  names.resize(names.size() - further);
  return fmt::format("{}{}", fmt::join(names, ", "), further > 0 ? fmt::format(" and {} more", further) : "");
}

std::string describe_pairs(const std::vector<Observation>& observations) {
  std::size_t pairs = 0;
  std::vector<std::string> dead;
  for (std::size_t index = 0; index < observations.size(); ++index) {
    const Experiment& experiment = observations[index].experiment;
    if (index == 0 || experiment != observations[index - 1].experiment) ++pairs;
    if (experiment.kind == ExperimentKind::dead_pair)
      dead.push_back(fmt::format("{}", fmt::join(experiment.nodes, " to ")));
  }
  std::string text = fmt::format("Imported {}.", quantity(pairs, "pair"));
  if (!dead.empty()) text += fmt::format("\n{}: {}.", quantity(dead.size(), "dead pair"), first_few(dead));
  return text;
}

}  // namespace

protocol::Done store_imported_pairs(std::vector<Observation> observations, const Context& context) {
  std::string summary = describe_pairs(observations);
  db::add_survey(context.database, {Source::imported, std::time(nullptr), std::exchange(observations, {})});
  context.models.refit();
  if (const std::string suspects = describe_suspects(*context.models.model()); !suspects.empty())
    summary += '\n' + suspects;
  return {summary};
}

void check_probed(const std::vector<Observation>& observations, const Cluster& cluster) {
  for (const Observation& observation : observations) {
    const auto& [kind, nodes] = observation.experiment;
    if (!could_be_probed(observation)) {
      throw Error(fmt::format("cannot store the probe: a {} on {} makes no sense", name_of(kind),
                              compress_hostlist(nodes)));
    }
    cluster.ids_of(nodes);
  }
}

std::string describe_suspects(const Model& model) {
  const auto names_of_kind = [&](PartKind kind) {
    std::set<std::string, decltype(&natural_less)> names(natural_less);
    for (const HardwareFault& fault : model.faults) {
      if (fault.kind == kind && !fault.cleared_at) names.insert(fault.name);
    }
    return std::vector(names.begin(), names.end());
  };
  return describe_suspects(names_of_kind(PartKind::node), names_of_kind(PartKind::link),
                           names_of_kind(PartKind::network_switch));
}

std::string describe_suspects(const std::vector<std::string>& nodes, const std::vector<std::string>& links,
                              const std::vector<std::string>& switches) {
  std::vector<std::string> sentences;
  if (!nodes.empty()) sentences.push_back(fmt::format("Suspect: {}.", compress_hostlist(nodes)));
  if (!links.empty())
    sentences.push_back(fmt::format("Suspect link{}: {}.", links.size() > 1 ? "s" : "", first_few(links)));
  if (!switches.empty())
    sentences.push_back(
        fmt::format("Suspect switch{}: {}.", switches.size() > 1 ? "es" : "", first_few(switches)));
  return fmt::format("{}", fmt::join(sentences, " "));
}

}  // namespace sadvise::queries
