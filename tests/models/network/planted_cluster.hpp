#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <functional>
#include <map>
#include <random>

#include "models/network/fit/lmo.hpp"
#include "models/network/fit/probe_plan.hpp"
#include "tests/support/clusters.hpp"
#include "tests/support/findings.hpp"

namespace sadvise::testing {

/// Three leaves of four nodes with planted figures, timed by hand with 1% of noise.
class PlantedCluster : public ::testing::Test {
 protected:
  static std::string leaf_of(const std::string& node) {
    return "leaf" + std::to_string((std::stoi(node.substr(1)) + 3) / 4);
  }

  static double planted(const std::map<std::string, double>& figures, const std::string& name, double usual) {
    return figures.contains(name) ? figures.at(name) : usual;
  }
  double adapter(const std::string& node) const { return planted(mb_s, node, 25) * 1e6; }
  double uplinks(const std::string& from, const std::string& to) const {
    if (leaf_of(from) == leaf_of(to)) return 1e99;
    return std::min(planted(mb_s, leaf_of(from), 50), planted(mb_s, leaf_of(to), 50)) * 1e6;
  }
  double rate(const std::string& from, const std::string& to) const {
    return std::min({adapter(from), adapter(to), uplinks(from, to)});
  }
  double host(const std::string& node, double bytes) const {
    return 2e-6 * planted(fixed_us, node, 10) + bytes * 1e-9 * planted(ns_per_byte, node, 1);
  }
  double wire(const std::string& from, const std::string& to) const {
    if (leaf_of(from) == leaf_of(to)) return 20e-6;
    return 20e-6 + 2e-6 * (planted(fixed_us, leaf_of(from), 10) + planted(fixed_us, leaf_of(to), 10));
  }

  double seconds_of(const Experiment& experiment, double bytes) const {
    const Names& nodes = experiment.nodes;
    if (experiment.kind == ExperimentKind::crossing) {
      double total = 0;
      for (std::size_t from = 0; from < nodes.size(); from += 2) total += rate(nodes[from], nodes[from + 1]);
      return bytes / std::min(total, uplinks(nodes[0], nodes[1]));
    }
    const auto copies = static_cast<double>(nodes.size() - 1);
    double slowest = 0;
    for (std::size_t peer = 1; peer < nodes.size(); ++peer) {
      const double bottleneck_rate = std::min(rate(nodes[0], nodes[peer]), adapter(nodes[0]) / copies);
      slowest =
          std::max(slowest, wire(nodes[0], nodes[peer]) + host(nodes[peer], bytes) + bytes / bottleneck_rate);
    }
    return copies * host(nodes[0], bytes) + slowest;
  }

  std::vector<Observation> timings_of(const std::vector<Experiment>& experiments) {
    std::vector<Observation> observations;
    for (const Experiment& experiment : experiments) {
      for (const std::uint64_t bytes : {0, 1'000'000}) {
        const double seconds = seconds_of(experiment, static_cast<double>(bytes));
        observations.push_back({experiment, bytes, {seconds * noise(random), seconds * 0.01}});
        if (disturb) disturb(observations.back());
      }
    }
    return observations;
  }

  static std::vector<Experiment> experiments_of(const std::vector<ProbeRound>& rounds) {
    std::vector<Experiment> experiments;
    for (const ProbeRound& round : rounds) experiments.insert(experiments.end(), round.begin(), round.end());
    return experiments;
  }

  /// Each survey and each reset takes a second.
  void observe(const std::vector<Experiment>& experiments) {
    fit.add({Source::probed, ++now, timings_of(experiments), needs_confirmation});
    finish();
  }

  void reset(const std::string& name) {
    fit.reset(name, ++now);
    finish();
  }

  void finish() {
    FittedNetwork fitted = NetworkFit(fit).finish();
    network = std::move(fitted.network);
    findings = std::move(fitted.findings);
    unconfirmed = std::move(fitted.unconfirmed);
  }

  void probe(std::vector<NodeId> nodes = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}) {
    observe(experiments_of(plan_probe(network, std::move(nodes))));
  }

  void time_pairs(const std::vector<Names>& pairs) {
    std::vector<Experiment> experiments;
    experiments.reserve(pairs.size());
    for (const Names& pair : pairs) experiments.push_back({ExperimentKind::round_trip, pair});
    observe(experiments);
  }

  Names with_verdict(Verdict verdict) const {
    Names names;
    for (const Node& node : network.cluster.nodes()) {
      if (node.verdict == verdict) names.push_back(node.name);
    }
    return names;
  }
  double node_mb_s(NodeId node) const { return 1e-6 / access_cost(network.cluster, node).value; }
  const Link& uplink(SwitchId leaf) const {
    return network.cluster.links()[network.cluster.switches()[leaf].uplinks[0]];
  }
  double uplink_mb_s(SwitchId leaf) const { return 1e-6 / uplink(leaf).seconds_per_byte.value; }
  static Network fresh() { return Network::from_topology(two_level_tree({4, 4, 4})); }

  std::map<std::string, double> mb_s;
  std::map<std::string, double> fixed_us;
  std::map<std::string, double> ns_per_byte;
  std::function<void(Observation&)> disturb;
  std::mt19937 random{1};
  std::normal_distribution<double> noise{1, 0.01};
  bool needs_confirmation = false;
  UnixTime now = 0;
  NetworkFit fit{fresh()};
  std::vector<Finding> findings;
  std::vector<Finding> unconfirmed;
  Network network = fresh();
};

}  // namespace sadvise::testing
