#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "advisor/protocol/codec.hpp"
#include "models/core/advise_options.hpp"
#include "models/core/reason.hpp"
#include "models/core/text_file.hpp"
#include "models/schedules/collective.hpp"

namespace sadvise::protocol {

struct PlacementRow {
  /// One entry a rank, in rank order.
  std::vector<std::string> nodes;
  /// The time to send the given traffic once.
  double predicted_seconds = 0;
  double uncertainty_seconds = 0;
  std::size_t leaves = 0;
  std::vector<std::string> suspects;
};

struct Placed : PlacementRow {
  /// Slurm's best fit over the same candidates.
  PlacementRow baseline;
  /// The gain over the baseline is large and certain enough that a job would be steered for it.
  bool clear_gain = false;
};

struct Place {
  static constexpr const char* path = "/v1/place";
  using Reply = Placed;

  std::uint64_t nodes = 0;
  std::uint64_t tasks_per_node = 1;
  /// A hostlist. Empty means the whole cluster.
  std::string among;
  Pattern pattern = PatternTraffic{}.pattern;
  std::uint64_t bytes = PatternTraffic{}.bytes;
  /// A table of ranks by ranks, in place of the pattern.
  std::optional<TextFile> traffic;
  Level level = Level::exact;
};

struct RunnerUpRow {
  std::string algorithm;
  std::uint32_t segment_bytes = 0;
  double predicted_seconds = 0;
  double uncertainty_seconds = 0;
  /// How many timings of it stand behind the prediction.
  std::size_t timings = 0;
};

struct ChoiceRow {
  Collective collective = Collective::bcast;
  std::uint64_t min_bytes = 0;
  std::string algorithm;
  std::uint32_t segment_bytes = 0;
  /// The size that the times are for.
  std::uint64_t at_bytes = 0;
  double predicted_seconds = 0;
  double uncertainty_seconds = 0;
  double default_seconds = 0;
  /// What the library picks by itself.
  std::string default_algorithm;
  Reason reason;
  std::vector<RunnerUpRow> runners_up;
  /// The algorithms that a job times beside it, if it makes the call often enough.
  std::vector<std::string> on_trial;
};

/// What the preloaded MPI_Bcast does from `min_bytes` on, with the times at that size.
struct PreloadRow {
  std::uint64_t min_bytes = 0;
  std::string algorithm;
  std::uint32_t segment_bytes = 0;
  double predicted_seconds = 0;
  /// The time of the MPI library's own broadcast.
  double library_seconds = 0;
};

struct Choices {
  LibraryName library;
  Level level = Level::exact;
  std::vector<ChoiceRow> choices;
  std::vector<PreloadRow> preload;
};

struct ChooseCollectives {
  static constexpr const char* path = "/v1/collectives";
  using Reply = Choices;

  /// A hostlist, in rank order.
  std::string nodelist;
  std::uint64_t tasks_per_node = 1;
  std::optional<Collective> collective;
  std::optional<std::uint64_t> bytes;
  /// Algorithm names with commas between.
  std::string only;
  /// Where these are absent, the site's configuration applies.
  std::optional<Level> level;
  std::optional<LibraryName> library;
  bool preload = false;
};

struct Environment {
  std::map<std::string, std::string> variables;
  /// A line for each hint.
  std::vector<std::string> hints;
  std::string reason;
};

/// The hints for a step on these nodes, with their rules file written.
struct GetEnvironment {
  static constexpr const char* path = "/v1/environment";
  using Reply = Environment;

  std::string nodelist;
  std::uint64_t tasks_per_node = 1;
  std::optional<Level> level;
  std::optional<LibraryName> library;
};

struct ImportTimings {
  static constexpr const char* path = "/v1/import/timings";
  using Reply = Done;

  TextFile file;
  std::optional<LibraryName> library;
};

}  // namespace sadvise::protocol
