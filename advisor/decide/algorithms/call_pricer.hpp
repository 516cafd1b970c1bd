#pragma once

#include <optional>

#include "advisor/decide/algorithms/correction.hpp"
#include "advisor/mpi/preload_algorithms.hpp"
#include "models/schedules/pricer.hpp"

namespace sadvise {

/// What can be asked for in a call's place. Without an algorithm it is the library's default.
struct AlgorithmOption {
  const Algorithm* algorithm = nullptr;
  std::uint32_t segment_bytes = 0;
  /// The same object as `algorithm` if the preload runs it, and null if the library does.
  const PreloadAlgorithm* preloaded = nullptr;

  bool is_default() const { return algorithm == nullptr; }
  /// As in timings and hints.
  std::string_view name() const { return is_default() ? default_algorithm : algorithm->name; }
  /// For people.
  std::string_view name_beside(const MpiLibrary& library) const {
    return preloaded != nullptr ? preloaded->name_beside(library) : name();
  }
  bool operator==(const AlgorithmOption&) const = default;
};

/// A call as the uncalibrated model sees it. Its features lack their startup share, which depends on the
/// scales.
struct ModelledCall {
  CallFeatures features;
  Price price;
};

/// Prices calls of collectives on one placement. The network and the background load must outlive it.
class CallPricer {
 public:
  /// Routing a schedule among more ranks would take most of a launch's deadline.
  static constexpr Rank max_launch_ranks = 16384;

  /// With more than `max_flat_ranks` ranks, only schedules among the nodes' leaders are priced.
  CallPricer(const Network& network, const Placement& placement, Rank max_flat_ranks = max_launch_ranks,
             BackgroundLoad background = {});

  Rank ranks() const { return pricer_.ranks(); }
  Rank nodes() const { return pricer_.nodes(); }
  Rank tasks_per_node() const { return pricer_.tasks_per_node(); }
  /// If not, a default that runs among all ranks is priced as if it ran among the leaders.
  bool prices_all_ranks() const { return prices_all_ranks_; }

  ModelledCall model(const MpiLibrary& library, Collective collective, const AlgorithmOption& option,
                     std::uint64_t bytes, double element_bytes = sizeof(double));

 private:
  Price price_of(const PreloadAlgorithm& algorithm, Call call);

  const Network& network_;
  BackgroundLoad background_;
  std::vector<NodeId> nodes_;
  Pricer pricer_;
  bool prices_all_ranks_;
  /// Of the leaders, as the round-optimal broadcast arranges them.
  std::optional<Pricer> by_switch_;
};

}  // namespace sadvise
