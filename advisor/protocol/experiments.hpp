#pragma once

#include <optional>
#include <string>
#include <vector>

#include "advisor/protocol/codec.hpp"
#include "models/statistics/sensitivity.hpp"

namespace sadvise::protocol {

/// As ReplayFigures.
struct ReplayRow {
  std::size_t jobs = 0;
  std::size_t started_at_once = 0;
  std::size_t steered = 0;
  double communication_seconds = 0;
  double exposed_jobs = 0;
  double exposed_node_time = 0;
  double mean_wait_seconds = 0;
  double node_hours = 0;
  double utilisation = 0;
  double useful_utilisation = 0;
};

struct Replayed {
  bool simulated = true;
  ReplayRow best_fit;
  ReplayRow advised;
  /// Runs on nodes that the topology does not have, or does not join.
  std::size_t left_out = 0;
};

struct RunReplay {
  static constexpr const char* path = "/v1/replay";
  using Reply = Replayed;

  bool suspect_tier = false;
  /// The share of all node time that the jobs are to fill. Absent means as recorded.
  std::optional<double> load;
  /// In the place of leases and the suspect tier.
  bool selector = false;
};

/// Both lists go leaf by leaf, so that nodes half a list apart are on different leaves.
struct LoadPlan {
  std::vector<std::string> program_nodes;
  std::vector<std::string> load_nodes;
};

struct PlanLoad {
  static constexpr const char* path = "/v1/sensitivity/plan";
  using Reply = LoadPlan;

  /// The number of nodes for the program under test.
  std::uint64_t nodes = 2;
  /// As in PlanProbe.
  std::string nodelist;
  std::string partition;
};

struct LoadLevel {
  /// The share of their time in which the emulated jobs communicate.
  double load = 0;
  std::vector<double> seconds;
  LoadResponse response;
};

/// What `sensitivity` prints.
struct SensitivityResult {
  std::vector<std::string> program_nodes;
  std::vector<std::string> load_nodes;
  std::vector<double> quiet_seconds;
  double quiet_mean_seconds = 0;
  double quiet_coefficient_of_variation = 0;
  std::vector<LoadLevel> levels;
  std::optional<Interval> sigma;
  double tolerated_slowdown = 0;
  std::optional<double> network_goal;
  /// Sigma has been stored, and counts for the user's later jobs.
  bool is_stored = false;
};

struct StoredSensitivity {
  std::string user;
};

/// For the caller's own jobs.
struct StoreSensitivity {
  static constexpr const char* path = "/v1/sensitivity/store";
  using Reply = StoredSensitivity;

  /// The file's name alone.
  std::string program;
  std::string tag;
  std::uint64_t nodes = 0;
  Interval sigma;
};

}  // namespace sadvise::protocol
