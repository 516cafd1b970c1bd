#pragma once

#include <cstdint>
#include <deque>
#include <vector>

// The reference for the routings and queueing models. It moves every flit, and includes nothing of the
// product.

namespace sadvise::testing {

/// Links with virtual channels and small buffers, under wormhole switching. In each cycle a link carries one
/// flit, and its channels take turns. A packet's header claims a channel on each link in turn, and its tail
/// gives them back. What the packets are and where they go is a subclass's business.
class FlitSimulator {
 public:
  using Cycle = std::int64_t;

  struct Hardware {
    int channels = 1;
    int buffer_flits = 2;
  };

  FlitSimulator(std::size_t links, std::size_t ports, Hardware hardware);
  virtual ~FlitSimulator() = default;

  void step();
  Cycle now() const { return now_; }

 protected:
  struct Packet {
    int flits = 0;
    /// For the subclass: which message it belongs to, and how far it has come.
    int message = 0;
    int position = 0;
  };

  /// A channel that a header may take next.
  struct Choice {
    int link = -1;
    int channel = 0;
    bool is_last = false;
  };

  /// A port sends its packets in order, and starts on one when fewer than `at_once` are still leaving it.
  void send(int port, Packet packet, int at_once);
  bool is_free(int link, int channel) const {
    return channels_[link * hardware_.channels + channel].worm < 0;
  }
  int channels() const { return hardware_.channels; }

  /// Takes a free channel for the header and notes its progress, or returns no link.
  virtual Choice route(Packet& packet) = 0;
  /// In the cycle after its last flit crossed its last link.
  virtual void arrive(const Packet& packet) = 0;

 private:
  struct Worm {
    Packet packet;
    int port = 0;
    int head = -1;
  };

  struct Channel {
    int worm = -1;
    /// The channel that its flits come from, or none at the source.
    int previous = -1;
    int flits_to_come = 0;
    int buffered = 0;
    bool is_last = false;
  };

  struct Link {
    int held = 0;
    int turn = 0;
    bool is_listed = false;
  };

  struct Port {
    std::deque<Packet> queue;
    int leaving = 0;
  };

  void start(int port, Packet packet);
  bool advance_header(int worm);
  void pick_channel(int link);
  void move_flit(int index);
  void release(int index);

  Hardware hardware_;
  Cycle now_ = 0;
  std::vector<Channel> channels_;
  std::vector<Link> links_;
  std::vector<Port> ports_;
  std::vector<Worm> worms_;
  std::vector<int> unused_worms_;
  /// Worms whose header wants a channel, longest waiting first.
  std::vector<int> waiting_;
  std::vector<int> held_links_;
  std::vector<int> moving_;
  std::vector<Packet> arrived_;
};

}  // namespace sadvise::testing
