#include "tests/fabric/flit_simulator.hpp"

#include <utility>

namespace sadvise::testing {

FlitSimulator::FlitSimulator(std::size_t links, std::size_t ports, Hardware hardware)
    : hardware_(hardware), channels_(links * hardware.channels), links_(links), ports_(ports) {}

void FlitSimulator::send(int port, Packet packet, int at_once) {
  if (ports_[port].leaving >= at_once) return ports_[port].queue.push_back(packet);
  start(port, packet);
}

void FlitSimulator::start(int port, Packet packet) {
  if (unused_worms_.empty()) {
    unused_worms_.push_back(worms_.size());
    worms_.emplace_back();
  }
  worms_[unused_worms_.back()] = {packet, port};
  waiting_.push_back(unused_worms_.back());
  unused_worms_.pop_back();
  ++ports_[port].leaving;
}

bool FlitSimulator::advance_header(int worm) {
  const Choice choice = route(worms_[worm].packet);
  if (choice.link < 0) return false;
  const int index = choice.link * hardware_.channels + choice.channel;
  channels_[index] = {worm, std::exchange(worms_[worm].head, index), worms_[worm].packet.flits, 0,
                      choice.is_last};
  Link& link = links_[choice.link];
  ++link.held;
  if (!std::exchange(link.is_listed, true)) held_links_.push_back(choice.link);
  return true;
}

void FlitSimulator::pick_channel(int link) {
  int turn = links_[link].turn;
  for (int tried = 0; tried < hardware_.channels; ++tried) {
    const int index = link * hardware_.channels + turn;
    if (++turn == hardware_.channels) turn = 0;
    const Channel& channel = channels_[index];
    if (channel.flits_to_come == 0 || channel.buffered == hardware_.buffer_flits) continue;
    if (channel.previous >= 0 && channels_[channel.previous].buffered == 0) continue;
    links_[link].turn = turn;
    return moving_.push_back(index);
  }
}

void FlitSimulator::release(int index) {
  channels_[index].worm = -1;
  --links_[index / hardware_.channels].held;
}

void FlitSimulator::move_flit(int index) {
  Channel& channel = channels_[index];
  const int worm = channel.worm;
  if (channel.previous >= 0) --channels_[channel.previous].buffered;
  if (!channel.is_last) {
    ++channel.buffered;
    if (channel.flits_to_come == worms_[worm].packet.flits) waiting_.push_back(worm);
  }
  if (--channel.flits_to_come > 0) return;

  if (channel.previous >= 0) {
    release(channel.previous);
  } else if (Port& port = ports_[worms_[worm].port]; --port.leaving, !port.queue.empty()) {
    start(worms_[worm].port, port.queue.front());
    port.queue.pop_front();
  }
  if (!channel.is_last) return;
  release(index);
  arrived_.push_back(worms_[worm].packet);
  unused_worms_.push_back(worm);
}

// All links decide before any flit moves, so that none crosses two in a cycle.
void FlitSimulator::step() {
  const std::vector<Packet> arrived = std::exchange(arrived_, {});
  std::erase_if(waiting_, [&](int worm) { return advance_header(worm); });
  std::erase_if(held_links_, [&](int link) { return !(links_[link].is_listed = links_[link].held > 0); });
  moving_.clear();
  for (const int link : held_links_) pick_channel(link);
  for (const int index : moving_) move_flit(index);
  ++now_;
  for (const Packet& packet : arrived) arrive(packet);
}

}  // namespace sadvise::testing
