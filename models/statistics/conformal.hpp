#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace sadvise {

/// Learns, as outcomes arrive, by what factor a guess at a prediction's error must be multiplied to hold for
/// `default_confidence` of them. This is conformal prediction in classes, with a level that rises while too
/// many outcomes have been missed and falls while too few have. So it assumes no distribution of the errors.
class ConformalFactors {
 public:
  explicit ConformalFactors(std::size_t classes);

  double factor(std::size_t of_class) const;
  /// `score` is the error over the guess at it.
  void learn(std::size_t of_class, double score, bool was_missed);

 private:
  friend struct StoredMembers;

  /// Scores from 1/4 to 512, at eight steps to a doubling.
  static constexpr std::size_t bins = 88;

  struct Scores {
    std::array<float, bins> counts{};
    float total = 0;
  };

  std::vector<Scores> classes_;
  /// Misses beyond the share that is allowed.
  double excess_misses_ = 0;
};

}  // namespace sadvise
