#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "advisor/learn/model_store.hpp"
#include "advisor/learn/node_names.hpp"
#include "advisor/learn/node_types.hpp"
#include "advisor/system/digest.hpp"
#include "db/fit_queries.hpp"
#include "db/group_queries.hpp"
#include "models/network/fit/lmo.hpp"

namespace sadvise {
namespace {

/// Of all that a fit depends on, but for the surveys and resets.
std::string digest_of(const Network& network, const std::vector<ForwardingTable>& tables) {
  const Cluster& cluster = network.cluster;
  std::string text =
      fmt::format("{} {} {}\n", fit_version, name_of(network.choice.method.value()), network.choice.root);
  const auto out = std::back_inserter(text);
  for (const Node& node : cluster.nodes()) fmt::format_to(out, "{} {}\n", node.name, node.type);
  for (const Switch& each : cluster.switches()) fmt::format_to(out, "{} {}\n", each.name, each.guid);
  for (const Link& link : cluster.links()) {
    fmt::format_to(out, "{} {} {} {} {} {}\n", link.from.is_node, link.from.index, link.port,
                   link.nominal_mb_s, link.latency_seconds.value, link.seconds_per_byte.value);
  }
  for (const auto& [guid, ports] : tables)
    text.append(std::to_string(guid)).append(ports.begin(), ports.end());
  return sha256(text);
}

/// Goes on from the stored fit, so that its cost does not grow with the surveys of the past.
FittedNetwork fit_measurements(Network network, const std::string& digest, db::Database& database) {
  NetworkFit fit(std::move(network));
  db::EventPosition position;
  if (auto stored = db::load_fit(database, digest)) {
    position = stored->position;
    fit.restore(std::move(stored->state));
  }
  const std::vector<db::NetworkEvent> events = db::load_network_events(database, position);
  for (const db::NetworkEvent& event : events) {
    event.reset_name ? fit.reset(*event.reset_name, event.time)
                     : fit.add(db::load_survey(database, event.position.survey));
  }
  try {
    if (!events.empty()) db::save_fit(database, digest, events.back().position, fit.state());
  } catch (const Error& error) {
    // A file that is read-only or on a full disk still gives its answers.
    spdlog::debug("the network's fit is not stored: {}", error.what());
  }
  return std::move(fit).finish();
}

}  // namespace

Model fit_network(const Config& config, db::Database& database) {
  Model model;
  for (const db::TopologyOrigin origin : {db::TopologyOrigin::imported, db::TopologyOrigin::slurm}) {
    const auto topology = load_named_topology(database, origin);
    if (!topology) continue;
    if (model.measured) {
      model.slurms_cluster = std::make_shared<const Cluster>(*topology, config.network);
      continue;
    }
    const std::vector<ForwardingTable> tables = db::load_forwarding_tables(database);
    Network network = Network::from_topology(*topology, config.network, config.routing, tables);
    set_node_types(db::load_node_types(database), network.cluster);
    model.network_digest = digest_of(network, tables);
    FittedNetwork fitted = fit_measurements(std::move(network), model.network_digest, database);
    model.origin = origin;
    model.group_findings = judge_groups(db::load_group_runs(database), fitted.network.cluster).findings;
    model.calibration = Calibration(fitted.network, db::load_timings(database));
    model.measured = std::make_shared<const Network>(std::move(fitted.network));
    model.network_findings = std::move(fitted.findings);
    model.unconfirmed_findings = std::move(fitted.unconfirmed);
  }
  return model;
}

}  // namespace sadvise
