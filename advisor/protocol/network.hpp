#pragma once

#include <optional>
#include <string>
#include <vector>

#include "advisor/protocol/codec.hpp"
#include "models/core/text_file.hpp"
#include "models/network/fit/probe_plan.hpp"
#include "models/network/graph/cluster.hpp"
#include "models/statistics/attribution.hpp"

namespace sadvise::protocol {

struct ImportTopology {
  static constexpr const char* path = "/v1/import/topology";
  using Reply = Done;

  /// Already read, since its file may include others.
  Topology topology;
};

struct ImportLinks {
  static constexpr const char* path = "/v1/import/links";
  using Reply = Done;

  TextFile file;
};

struct ProbePlan {
  std::vector<std::string> nodes;
  std::vector<ProbeRound> rounds;
};

struct PlanProbe {
  static constexpr const char* path = "/v1/probe/plan";
  using Reply = ProbePlan;

  /// A hostlist. Empty means the partition's idle nodes.
  std::string nodelist;
  /// Empty means the default one.
  std::string partition;
};

struct ProbeResult {
  std::string summary;
  /// The parts that read slow in it, and are not suspect unless another probe agrees.
  std::vector<std::string> unconfirmed;
  /// The probe that would tell. It has no rounds if none is needed, or the nodes allow none.
  ProbePlan confirmation;
};

inline std::string summary_of(const ProbeResult& result) { return result.summary; }

struct StoreProbe {
  static constexpr const char* path = "/v1/probe/store";
  using Reply = ProbeResult;

  std::vector<Observation> observations;
  /// What it is the first to find slow becomes no fault.
  bool needs_confirmation = false;
  /// For a confirmation: the nodes of the probe that it follows, which the summary then covers.
  std::vector<std::string> first_nodes;
};

/// A rate with its evidence. MB = 10^6 bytes.
struct Rate {
  double mb_s = 0;
  double uncertainty_mb_s = 0;
  Source source = Source::configured;
  std::optional<UnixTime> measured_at;
};

struct NodeRow {
  std::string name;
  /// "switch" in JSON.
  std::string leaf;
  /// The bandwidth between this node and a typical other node.
  Rate bandwidth;
  /// The node's parameters C and t in the LMO model: its delay for each message, and for each byte.
  Figure fixed_delay_seconds;
  Figure seconds_per_byte;
  /// From probes and history together.
  std::optional<Estimate> slowdown;
  Verdict verdict = Verdict::unknown;
  /// The number of past runs that the slowdown and the verdict rest on.
  std::size_t runs = 0;
};

struct NodeDetail {
  /// In JSON, its keys are at the top level of the reply.
  NodeRow row;
  /// Advice keeps jobs off it where it can. That includes a node that is one of several possible causes of
  /// slow runs.
  bool avoided = false;
  /// What measurements of its network say, and what past jobs say.
  std::optional<double> probe_slowdown;
  Verdict probe_verdict = Verdict::unknown;
  std::optional<Health> history;
  std::optional<UnixTime> reset_at;
  /// A daemon acts on that advice: the node's partitions are in `apply`, and nothing keeps it from steering.
  bool is_steering = false;
};

struct GetNode {
  static constexpr const char* path = "/v1/node";
  using Reply = NodeDetail;

  std::string name;
};

struct ResetNodes {
  static constexpr const char* path = "/v1/node/reset";
  using Reply = Done;

  /// A hostlist of nodes, links and switches.
  std::string nodelist;
};

struct NodeList {
  std::vector<NodeRow> nodes;
};

struct ListNodes {
  static constexpr const char* path = "/v1/nodes";
  using Reply = NodeList;

  /// A hostlist. Empty means all.
  std::string nodelist;
};

/// A cable, from its lower end to its upper.
struct LinkRow {
  std::string from;
  std::string to;
  Rate bandwidth;
  Figure latency_seconds;
  /// How much longer a byte takes than on the usual link of its level; 1 is none.
  std::optional<double> slowdown;
  /// From a fabric dump: the rate that its ends agreed on, and their ports.
  std::optional<double> nominal_mb_s;
  std::optional<std::uint32_t> from_port;
  std::optional<std::uint32_t> to_port;
  /// It came up at a lower speed than the usual link of its level, or was measured to be clearly slower.
  bool below_peers = false;
};

struct LinkList {
  std::vector<LinkRow> links;
  /// The switches that past jobs say something about.
  std::vector<Health> switches;
};

struct ListLinks {
  static constexpr const char* path = "/v1/links";
  using Reply = LinkList;

  /// The access links too, and not only those between switches or at a low speed.
  bool all = false;
  /// Only those below their peers, of either kind.
  bool slow = false;
};

}  // namespace sadvise::protocol
