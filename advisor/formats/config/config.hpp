#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "advisor/formats/text/text.hpp"
#include "models/core/decision.hpp"
#include "models/network/graph/cluster.hpp"
#include "models/network/routing/routing_choice.hpp"

namespace sadvise {

/// Who gets the MPI preload: steps with the word `mpi`, or also those whose program links MPI.
enum class Preloading { asked, linked };
constexpr auto names_of(Preloading) { return std::array{"asked", "linked"}; }

/// The settings that a partition can override.
struct Policy {
  Mode mode = Mode::shadow;
  bool placement = true;
  bool suspect_tier = false;
  bool rank_order = true;
  bool hints = true;
  Preloading preload = Preloading::linked;
  /// The site's default for --advise.
  std::string advise = "exact";
};

/// The small jobs by which the daemon keeps its measurements fresh.
struct RoutineProbing {
  /// 0 turns it off.
  double node_minutes_per_day = 0;
  std::uint32_t nodes_per_job = 4;
  /// A node that was measured more recently is left alone.
  double fresh_days = 7;
  /// Empty for Slurm's defaults.
  std::string partition;
  std::string account;
  std::string qos;
};

/// sadvise.yaml(5)
struct Config {
  std::string host = "localhost";
  std::uint16_t port = 6830;
  std::string user = "sadvise";
  std::filesystem::path database = "/var/lib/sadvise/sadvise.db";
  std::optional<std::filesystem::path> hints_directory;
  Policy policy;
  std::map<std::string, Policy> partitions;
  double control_percent = 10;
  std::chrono::milliseconds deadline{250};
  /// The longest that slurmctld waits for one answer.
  std::chrono::milliseconds select_deadline{20};
  std::vector<std::string> exclude_users;
  std::vector<std::string> exclude_accounts;
  /// The names of the site's MPI libraries, also of those that get no hints.
  std::vector<std::string> mpi{"openmpi-4.1"};
  /// From the name of an environment module to the library that it loads.
  std::map<std::string, std::string> mpi_modules;
  NetworkDefaults network;
  RoutingChoice routing;
  /// Its members see everyone's jobs. Empty for none.
  std::string reader_group;
  /// Its members may do what root and `user` may.
  std::string admin_group;
  bool metrics = true;
  RoutineProbing routine_probing;
  /// The file that this was read from. Empty for the defaults.
  std::string origin;

  /// The policy for a job's partitions, given with commas between. For several, it allows only what all of
  /// them allow.
  Policy policy_for(const std::string& partition_names) const;
  bool off_everywhere() const;
  /// As in "in mode shadow, and partition main in apply".
  std::string describe_modes() const;
};

/// An unknown key or a bad value is an Error with its line.
Config read_config(const TextFile& file);

/// Reads `given`, else $SADVISE_CONF, else the installed file if there is one, else gives the defaults.
Config load_config(const std::string& given);

/// A path under the prefix that the running program is installed in, such as "libexec/sadvise/sadvise-probe".
std::filesystem::path installed_path(const std::string& relative_path);

}  // namespace sadvise
