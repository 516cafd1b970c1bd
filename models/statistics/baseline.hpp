#pragma once

#include "models/statistics/cohort.hpp"

namespace sadvise {

/// Fits a cohort's baseline run time, given the hardware effects of its runs: its epochs, their levels, and
/// the effect of the network. Each call refines the last one's slopes.
///
/// A second, slower level can be other work under the same name, or a slow node. With `exclude_suspect_runs`,
/// slow runs that coincide with one node too well for chance are kept out of the baseline, so that they stand
/// out against it.
class BaselineFitter {
 public:
  explicit BaselineFitter(const RunLog& log);

  void fit(Cohort& cohort, bool exclude_suspect_runs);

 private:
  using Members = std::vector<std::size_t>;

  void fit_epochs(Cohort& cohort, const Members& members) const;
  bool set_aside_one_node(Cohort& cohort, Members& members);
  std::optional<std::uint32_t> node_explaining_slow_runs(const Cohort& cohort,
                                                         std::span<const std::size_t> slow,
                                                         std::span<const std::size_t> fast,
                                                         bool must_be_exact);
  std::span<const std::uint32_t> nodes_of(const Cohort& cohort, std::size_t member) const;

  const RunLog& log_;
  IndexCounter in_slow_;
  IndexCounter in_all_;
};

}  // namespace sadvise
