#include "models/network/queueing/hypercube.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numbers>
#include <vector>

#include "models/core/error.hpp"

// The rates follow from conservation of flow, and the port is an M/G/1 queue, as is usual for these models.
// Three parts differ from the usual ones. Links are shared by processor sharing, and a message moves at the
// rate of the most shared link on its path. Virtual channels are the servers of an Erlang queue. A broadcast
// ends with its latest leaf, and not with its deepest.

namespace sadvise {
namespace {

void check(const Hypercube& cube, double rate) {
  const auto require = [](double value, double least, double most, const char* what) {
    if (!(value >= least && value <= most))
      throw Error(fmt::format("cannot model the hypercube: {} must be from {} to {}", what, least, most));
  };
  require(cube.dimensions, 1, 30, "the dimensions");
  require(cube.flits, 1, 1e9, "the flits of a message");
  require(cube.channels, 2, 64, "the virtual channels");
  require(cube.broadcast_share, 0, 1, "the broadcast share");
  if (!(rate >= 0)) throw Error("cannot model the hypercube: the rate must not be negative");
}

struct Moments {
  double mean = 0;
  double variance = 0;
};

/// Of the later of two independent times that are taken as normal (Clark, 1961).
Moments later_of(Moments one, Moments other) {
  const double spread = std::sqrt(one.variance + other.variance);
  if (spread == 0) return one.mean > other.mean ? one : other;
  const double gap = one.mean - other.mean;
  const double wins = std::erfc(-gap / spread / std::numbers::sqrt2) / 2;
  const double overlap =
      spread * std::exp(-gap * gap / (2 * spread * spread)) / std::sqrt(2 * std::numbers::pi);
  const double lead = gap * wins + overlap;
  const double square = (gap * gap + one.variance) * wins + other.variance * (1 - wins) + gap * overlap;
  return {other.mean + lead, std::max(0.0, square - lead * lead)};
}

/// Times are in message lengths, so that a rate is also the share of a link that it fills.
class LoadedCube {
 public:
  LoadedCube(const Hypercube& cube, double rate)
      : dimensions_(cube.dimensions),
        channels_(cube.channels),
        flits_(cube.flits),
        at_distance_(dimensions_ + 1) {
    const double others = std::exp2(dimensions_) - 1;
    double ways = 1;
    for (int hops = 1; hops <= dimensions_; ++hops) {
      ways *= (dimensions_ - hops + 1.0) / hops;
      at_distance_[hops] = ways / others;
      mean_distance_ += hops * at_distance_[hops];
    }
    port_unicasts_ = (1 - cube.broadcast_share) * rate * flits_ / dimensions_;
    unicasts_ = port_unicasts_ * mean_distance_;
    copies_ = cube.broadcast_share * rate * flits_ * others / dimensions_;
    // A port sends one message at a time, so its own never meet on a link.
    competing_unicasts_ = unicasts_ - port_unicasts_ / dimensions_;
  }

  std::optional<HypercubeLatency> latency() const {
    if (unicasts_ + copies_ >= 1) return std::nullopt;
    const double unicast_sharing = unicast_slowdown();
    double copy_sharing = 0;
    for (int others = 0; others < channels_; ++others) copy_sharing += std::pow(competing_unicasts_, others);
    const std::optional<Blocking> blocked = solve_blocking(unicast_sharing, copy_sharing);
    if (!blocked) return std::nullopt;
    const double unicast = unicast_sharing + blocked->unicast;
    const double copy = copy_sharing + blocked->copy;

    const double port_load = port_unicasts_ * unicast + copies_ * copy;
    if (port_load >= 1) return std::nullopt;
    // What others add to a message is taken as uniform between nothing and twice its mean.
    const auto mean_square = [](double service) {
      return service * service + (service - 1) * (service - 1) / 3;
    };
    const double port_wait =
        (port_unicasts_ * mean_square(unicast) + copies_ * mean_square(copy)) / (2 * (1 - port_load));

    const double undisturbed = (1 - port_load) * (1 - unicasts_) * std::exp(-unicasts_);
    return HypercubeLatency{(unicast + port_wait) * flits_ + mean_distance_,
                            broadcast_cycles((copy + port_wait - 1) * flits_, 1 - undisturbed)};
  }

 private:
  /// The mean waits for virtual channels, over a whole path.
  struct Blocking {
    double unicast = 0;
    double copy = 0;
  };

  /// One plus the mean of the most messages that share any link of the path.
  double unicast_slowdown() const {
    const double load = unicasts_ + copies_;
    // Messages that arrived over the same link as this one were already counted on that link.
    const double came_along =
        load > 0 && dimensions_ > 1 ? (1 - 1 / mean_distance_) / (dimensions_ - 1) * unicasts_ / load : 0;
    double slowdown = 1;
    double exposed_links = 0;
    for (int hops = 1; hops <= dimensions_; ++hops) {
      // With several dimensions left, a header picks among their free channels, and so less often a busy
      // link.
      const double avoided = hops == 1 ? 0 : (1 - load) * (hops - 1) / ((channels_ - 1.0) * hops - 1);
      exposed_links += hops == 1 ? 1 : (1 - avoided) * (1 - came_along);
      // A link holds at most one copy, since they all come from one port.
      for (int others = 1; others < channels_; ++others) {
        const double crowded = (competing_unicasts_ + copies_) * std::pow(competing_unicasts_, others - 1);
        slowdown += at_distance_[hops] * (1 - std::pow(1 - crowded, exposed_links));
      }
    }
    return slowdown;
  }

  /// When a unicast holds each channel for `holding`, and a copy holds one for a share of the time.
  Blocking blocking(double holding, double copy_present) const {
    const double offered = unicasts_ * holding;
    std::vector<double> with_busy{1};
    for (int busy = 1; busy <= channels_; ++busy) with_busy.push_back(with_busy.back() * offered / busy);
    with_busy.back() /= 1 - offered / channels_;
    double total = 0;
    for (const double weight : with_busy) total += weight;
    const auto with_free = [&](int free) { return with_busy[channels_ - free] / total; };

    const double all_taken = with_free(0) + copy_present * with_free(1);
    const double one_free = (1 - copy_present) * with_free(1) + copy_present * with_free(2);
    const double adaptive_taken = all_taken + one_free / channels_;
    // A header waits if its escape channel is taken, and the adaptive ones of every dimension left.
    double chances = 0;
    double on_path = 0;
    for (int hops = 1; hops <= dimensions_; ++hops) {
      on_path += std::pow(adaptive_taken, hops - 1);
      chances += at_distance_[hops] * on_path;
    }
    const double wait = holding / (2 * (channels_ - offered));
    return {wait * all_taken * chances, wait * with_free(0)};
  }

  /// A blocked message holds its channels longer, which blocks more. On average half its waits lie ahead.
  std::optional<Blocking> solve_blocking(double unicast_sharing, double copy_sharing) const {
    constexpr int max_rounds = 10'000;
    double holding = unicast_sharing;
    for (int round = 0; round < max_rounds && unicasts_ * holding < channels_; ++round) {
      const Blocking waits = blocking(holding, std::min(1.0, copies_ * copy_sharing));
      const double next = unicast_sharing + waits.unicast / 2;
      if (std::abs(next - holding) < 1e-9) return waits;
      holding = next;
    }
    return std::nullopt;
  }

  /// A binomial tree is two trees of one dimension less, of which the second starts one hop later.
  double broadcast_cycles(double mean_delay, double delayed_share) const {
    const double variance = delayed_share > 0 ? mean_delay * mean_delay * (4 / (3 * delayed_share) - 1) : 0;
    Moments tree;
    for (int dimension = 0; dimension < dimensions_; ++dimension)
      tree = later_of({tree.mean + flits_ + 1 + mean_delay, tree.variance + variance}, tree);
    return tree.mean;
  }

  int dimensions_;
  int channels_;
  double flits_;
  /// By hops, the share of the other nodes.
  std::vector<double> at_distance_;
  double mean_distance_ = 0;
  /// The rates on one link. Copies have the same at a port.
  double unicasts_ = 0;
  double copies_ = 0;
  double competing_unicasts_ = 0;
  double port_unicasts_ = 0;
};

}  // namespace

std::optional<HypercubeLatency> hypercube_latency(const Hypercube& cube, double rate) {
  check(cube, rate);
  return LoadedCube(cube, std::min<double>(rate, cube.dimensions)).latency();
}

double hypercube_saturation_rate(const Hypercube& cube) {
  double carried = 0;
  double too_much = static_cast<double>(cube.dimensions) / static_cast<double>(cube.flits);
  while (too_much - carried > 1e-6 * too_much) {
    const double middle = (carried + too_much) / 2;
    (hypercube_latency(cube, middle) ? carried : too_much) = middle;
  }
  return carried;
}

}  // namespace sadvise
