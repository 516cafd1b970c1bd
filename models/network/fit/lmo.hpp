#pragma once

#include <span>

#include "models/network/fit/findings.hpp"
#include "models/network/fit/readings.hpp"

namespace sadvise {

struct FittedNetwork {
  /// Unmeasured parts have borrowed from their peers. A node is suspect if it has a lasting finding.
  Network network;
  /// The past ones first.
  std::vector<Finding> findings;
  /// What has read slow, and needs another measurement.
  std::vector<Finding> unconfirmed;
};

/// Derives the figures of the LMO model, and the faults, from surveys and resets in the order of their times.
class NetworkFit {
 public:
  /// `network` has its configured figures.
  explicit NetworkFit(Network network);

  /// Goes on from the state of an earlier fit of the same network.
  void restore(FitState state);

  /// It replaces what it measures again.
  void add(const Survey& survey);

  /// Forgets what was measured of a node or a link, or what speaks against a switch, and ends the part's
  /// faults. An unknown name is ignored.
  void reset(const std::string& name, UnixTime time);

  const FitState& state();

  FittedNetwork finish() &&;

 private:
  void note(Aspect aspect, const Readings& readings, const Survey& survey);
  void note_ceilings(const RateEvidence& evidence);
  void note_reach(const SurveyIndex& index, const Survey& survey);
  void forget(CableId cable);
  void forget_node(NodeId node);
  /// Moves those of `open_` that have ended to the past findings, and brings `open_` up to date.
  void review_findings(UnixTime time);
  void set_node_verdicts();

  Network network_;
  Cluster configured_;
  /// Its figures are those of the last call of `state`. The present ones are in `network_`.
  FitState state_;
  std::vector<OpenFinding> open_;
};

/// Fits the surveys, oldest first, in place. Returns the findings.
std::vector<Finding> fit_lmo(Network& network, std::span<const Survey> surveys);

}  // namespace sadvise
