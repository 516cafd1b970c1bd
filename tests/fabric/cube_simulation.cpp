#include "tests/fabric/cube_simulation.hpp"

#include <bit>
#include <random>

#include "tests/fabric/flit_simulator.hpp"

namespace sadvise::testing {
namespace {

/// Link and port `node * dimensions + d` leave the node in dimension d. A packet's position is its node.
class Cube final : public FlitSimulator {
 public:
  explicit Cube(const CubeSetup& setup)
      : FlitSimulator(setup.dimensions << setup.dimensions, setup.dimensions << setup.dimensions,
                      {setup.channels}),
        setup_(setup),
        nodes_(1 << setup.dimensions) {}

  CubeOutcome run(double rate, Cycle cycles) {
    measured_from_ = cycles / 5;
    std::exponential_distribution gap(rate * nodes_);
    std::bernoulli_distribution is_broadcast(setup_.broadcast_share);
    for (double next = gap(random_); now() < cycles; step()) {
      for (; next < now() + 1; next += gap(random_)) create(random_() % nodes_, is_broadcast(random_));
    }
    return {unicasts_.mean(), broadcasts_.mean(), copies_arrived_ >= 0.98 * copies_due_};
  }

 private:
  struct Message {
    Cycle created = 0;
    int copies_left = 1;
    bool is_broadcast = false;
  };

  /// A unicast, or one hop of a broadcast.
  struct Copy {
    int message = 0;
    int target = 0;
    /// Of a broadcast: the dimension that its order starts with, and how many of that order lie behind.
    int first_dimension = 0;
    int dimensions_done = 0;
  };

  struct Mean {
    double sum = 0;
    double count = 0;
    double mean() const { return count > 0 ? sum / count : 0; }
  };

  void create(int source, bool is_broadcast) {
    const int message = messages_.size();
    messages_.push_back({now(), is_broadcast ? nodes_ - 1 : 1, is_broadcast});
    if (now() >= measured_from_) copies_due_ += messages_.back().copies_left;
    const int dimension = random_() % setup_.dimensions;
    if (is_broadcast) return pass_on({message, source, dimension, 0});
    launch(source, dimension, {message, static_cast<int>((source + 1 + random_() % (nodes_ - 1)) % nodes_)});
  }

  void launch(int source, int port, const Copy& copy) {
    copies_.push_back(copy);
    send(source * setup_.dimensions + port, {setup_.flits, static_cast<int>(copies_.size()) - 1, source}, 1);
  }

  void pass_on(const Copy& got) {
    for (int place = got.dimensions_done; place < setup_.dimensions; ++place) {
      const int dimension = (got.first_dimension + place) % setup_.dimensions;
      launch(got.target, dimension,
             {got.message, got.target ^ 1 << dimension, got.first_dimension, place + 1});
    }
  }

  /// Any free adaptive channel that leads nearer, or else channel 0 of the lowest dimension left.
  Choice route(Packet& packet) override {
    const int first_link = packet.position * setup_.dimensions;
    const unsigned left = packet.position ^ copies_[packet.message].target;
    Choice choice;
    unsigned seen = 0;
    for (unsigned rest = left; rest != 0; rest &= rest - 1) {
      const int link = first_link + std::countr_zero(rest);
      for (int channel = 1; channel < channels(); ++channel) {
        if (is_free(link, channel) && random_() % ++seen == 0) choice = {link, channel};
      }
    }
    if (const int escape = first_link + std::countr_zero(left); seen == 0 && is_free(escape, 0))
      choice = {escape, 0};
    if (choice.link < 0) return choice;
    packet.position ^= 1 << (choice.link - first_link);
    choice.is_last = std::has_single_bit(left);
    return choice;
  }

  void arrive(const Packet& packet) override {
    const Copy copy = copies_[packet.message];
    Message& message = messages_[copy.message];
    if (now() >= measured_from_) ++copies_arrived_;
    if (message.is_broadcast) pass_on(copy);
    if (--message.copies_left > 0 || now() < measured_from_) return;
    Mean& mean = message.is_broadcast ? broadcasts_ : unicasts_;
    mean.sum += now() - message.created;
    ++mean.count;
  }

  CubeSetup setup_;
  int nodes_;
  std::mt19937 random_{1};
  std::vector<Message> messages_;
  std::vector<Copy> copies_;
  Cycle measured_from_ = 0;
  Mean unicasts_;
  Mean broadcasts_;
  double copies_due_ = 0;
  double copies_arrived_ = 0;
};

}  // namespace

CubeOutcome simulate_cube(const CubeSetup& setup, double rate, std::int64_t cycles) {
  return Cube(setup).run(rate, cycles);
}

double highest_load(double ceiling, const std::function<bool(double)>& keeps_up) {
  double load = 0;
  for (int halving = 1; halving <= 7; ++halving) {
    const double higher = load + ceiling / (1 << halving);
    if (keeps_up(higher)) load = higher;
  }
  return load;
}

double cube_saturation_rate(const CubeSetup& setup, std::int64_t cycles) {
  // No node can send more than a flit on each link, and every message crosses at least this many.
  const double hops = (1 - setup.broadcast_share) * setup.dimensions / 2 +
                      setup.broadcast_share * ((1 << setup.dimensions) - 1);
  return highest_load(setup.dimensions / (hops * setup.flits),
                      [&](double rate) { return simulate_cube(setup, rate, cycles).keeps_up; });
}

}  // namespace sadvise::testing
