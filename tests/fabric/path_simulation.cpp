#include "tests/fabric/path_simulation.hpp"

#include <random>
#include <stdexcept>

namespace sadvise::testing {
namespace {

/// Each link is also the port of the packets that start on it. A packet's position counts the links of its
/// piece.
class Traffic final : public FlitSimulator {
 public:
  Traffic(const SimulatedFabric& fabric, std::span<const RandomTraffic> sources)
      : FlitSimulator(fabric.links, fabric.links, fabric.hardware),
        fabric_(fabric),
        sources_(sources),
        turns_(fabric.hosts * fabric.hosts),
        under_way_(fabric.hosts) {
    for (const RandomTraffic& source : sources) next_packet_at_.push_back(gap_in(source));
  }

  void post(int from, int to, bool is_watched) {
    packets_.push_back({fabric_.way(from, to, turns_[from * fabric_.hosts + to]++), now(), from, is_watched});
    ++under_way_[from];
    watched_left_ += is_watched ? 1 : 0;
    ++made;
    send_piece(packets_.size() - 1);
  }

  void run_cycle() {
    for (std::size_t index = 0; index < sources_.size(); ++index) {
      const std::vector<int>& hosts = sources_[index].hosts;
      for (double& next = next_packet_at_[index]; next < now() + 1; next += gap_in(sources_[index])) {
        const std::size_t from = random_() % hosts.size();
        const std::size_t to = (from + 1 + random_() % (hosts.size() - 1)) % hosts.size();
        if (under_way_[hosts[from]] < sources_[index].window) post(hosts[from], hosts[to], false);
      }
    }
    step();
  }

  void finish_watched() {
    constexpr Cycle max_idle_cycles = 100'000;
    for (last_watched_at_ = now(); watched_left_ > 0; run_cycle()) {
      if (now() > last_watched_at_ + max_idle_cycles)
        throw std::runtime_error("the simulated network is deadlocked");
    }
  }

  double made = 0;
  double delivered = 0;
  double cycles_on_the_way = 0;

 private:
  struct PacketInFlight {
    Way way;
    Cycle made_at = 0;
    int sender = 0;
    bool is_watched = false;
    std::size_t piece = 0;
  };

  double gap_in(const RandomTraffic& source) {
    return std::exponential_distribution(source.load * source.hosts.size() / fabric_.packet_flits)(random_);
  }

  void send_piece(int in_flight) {
    send(packets_[in_flight].way[packets_[in_flight].piece].front(), {fabric_.packet_flits, in_flight},
         channels());
  }

  Choice route(Packet& packet) override {
    const PacketInFlight& in_flight = packets_[packet.message];
    const std::vector<int>& links = in_flight.way[in_flight.piece];
    const int link = links[packet.position];
    for (int channel = 0; channel < channels(); ++channel) {
      if (is_free(link, channel)) return {link, channel, ++packet.position == std::ssize(links)};
    }
    return {};
  }

  void arrive(const Packet& packet) override {
    PacketInFlight& in_flight = packets_[packet.message];
    if (++in_flight.piece < in_flight.way.size()) return send_piece(packet.message);
    in_flight.way = {};
    --under_way_[in_flight.sender];
    ++delivered;
    cycles_on_the_way += now() - in_flight.made_at;
    if (!in_flight.is_watched) return;
    --watched_left_;
    last_watched_at_ = now();
  }

  const SimulatedFabric& fabric_;
  std::span<const RandomTraffic> sources_;
  std::vector<double> next_packet_at_;
  std::vector<unsigned> turns_;
  std::vector<int> under_way_;
  std::vector<PacketInFlight> packets_;
  std::mt19937 random_{1};
  int watched_left_ = 0;
  Cycle last_watched_at_ = 0;
};

}  // namespace

RandomTrafficResult simulate_random_traffic(const SimulatedFabric& fabric, const RandomTraffic& source,
                                            std::int64_t cycles) {
  Traffic traffic(fabric, {&source, 1});
  while (traffic.now() < cycles / 5) traffic.run_cycle();
  traffic.made = traffic.delivered = traffic.cycles_on_the_way = 0;
  // A backlog that has grown by this much will not be made up.
  const double max_backlog = 0.04 * source.load * source.hosts.size() * cycles / fabric.packet_flits;
  while (traffic.now() < cycles && traffic.made - traffic.delivered < max_backlog) traffic.run_cycle();
  return {traffic.cycles_on_the_way / traffic.delivered, traffic.delivered >= 0.98 * traffic.made};
}

std::int64_t simulate_job(const SimulatedFabric& fabric, std::span<const std::vector<JobMessage>> rounds,
                          std::span<const RandomTraffic> others) {
  Traffic traffic(fabric, others);
  const std::int64_t start = 10 * fabric.packet_flits;
  while (traffic.now() < start) traffic.run_cycle();
  for (std::vector<JobMessage> messages : rounds) {
    while (!messages.empty()) {
      for (const JobMessage& message : messages) traffic.post(message.from, message.to, true);
      for (JobMessage& message : messages) --message.packets;
      std::erase_if(messages, [](const JobMessage& message) { return message.packets <= 0; });
    }
    traffic.finish_watched();
  }
  return traffic.now() - start;
}

}  // namespace sadvise::testing
