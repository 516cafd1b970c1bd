#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "plugin/mpi/library.hpp"

namespace sadvise::preload {

/// Each member of a communicator picks the tag that it receives on, so no two of its communicators share one,
/// whatever its threads are doing.
struct Address {
  int world_rank;
  int tag;
};

/// The way that one call's messages take: over our copy of MPI_COMM_WORLD, so that none can match a message
/// of the program's. Between two ranks messages keep their order, so one tag serves all steps of all calls.
struct Channel {
  const Mpi& mpi;
  Handle own_world = 0;
  /// By rank in the call's communicator. Null for the world itself, with tag 0.
  const Address* addresses = nullptr;
  int own_rank = 0;
  /// A library sends small segments eagerly, and a receiver that falls behind must keep them all. So a send
  /// waits for its receive if its data crosses an address that is a multiple of this. 0 for none.
  std::uintptr_t synchronous_stride_bytes = 0;
  /// The first MPI error code. Nothing is sent, received or waited for after it.
  int failure = 0;
};

/// The ranks that run one schedule, numbered from 0 as its members. A message has under 2 GiB, and an empty
/// one is not sent.
class Team {
 public:
  /// Zero for none.
  using Request = Handle;

  /// All `size` ranks of the communicator, with `root` as member 0 and the others following in a circle.
  Team(Channel& channel, int size, int root = 0)
      : channel_(channel), size_(size), root_(root), own_((channel.own_rank - root + size) % size) {}
  /// These ranks, of which this one is member `own`.
  Team(Channel& channel, std::span<const int> ranks, int own)
      : channel_(channel), ranks_(ranks.data()), size_(static_cast<int>(ranks.size())), own_(own) {}

  int size() const { return size_; }
  int own() const { return own_; }
  Channel& channel() const { return channel_; }
  /// The member that is `distance` further round the circle. The distance may be as low as -size().
  int next(int distance) const { return static_cast<int>((std::int64_t{own_} + distance + size_) % size_); }
  int rank_of(int member) const { return ranks_ != nullptr ? ranks_[member] : (member + root_) % size_; }

  Request start_send(int member, const char* data, std::int64_t bytes) const {
    const Address to = address_of(rank_of(member));
    const std::uintptr_t stride = channel_.synchronous_stride_bytes;
    const bool is_synchronous =
        stride > 0 && reinterpret_cast<std::uintptr_t>(data) % stride + bytes >= stride;
    return start(is_synchronous ? channel_.mpi.issend : channel_.mpi.isend, data, bytes, to.world_rank,
                 to.tag);
  }
  Request start_receive(int member, char* data, std::int64_t bytes) const {
    return start(channel_.mpi.irecv, data, bytes, address_of(rank_of(member)).world_rank,
                 address_of(channel_.own_rank).tag);
  }
  void finish(Request& request) const {
    if (request != 0 && channel_.failure == 0)
      channel_.failure = channel_.mpi.wait(&request, channel_.mpi.no_status);
    request = 0;
  }

  void send(int member, const char* data, std::int64_t bytes) const {
    Request request = start_send(member, data, bytes);
    finish(request);
  }
  void receive(int member, char* data, std::int64_t bytes) const {
    Request request = start_receive(member, data, bytes);
    finish(request);
  }
  void exchange(int to, const char* out, std::int64_t out_bytes, int from, char* in,
                std::int64_t in_bytes) const {
    Request request = start_receive(from, in, in_bytes);
    send(to, out, out_bytes);
    finish(request);
  }

 private:
  Address address_of(int rank) const {
    return channel_.addresses != nullptr ? channel_.addresses[rank] : Address{rank, 0};
  }

  template <class Function, class Data>
  Request start(Function function, Data data, std::int64_t bytes, int world_rank, int tag) const {
    Request request = 0;
    if (bytes > 0 && channel_.failure == 0)
      channel_.failure = function(data, static_cast<int>(bytes), channel_.mpi.byte, world_rank, tag,
                                  channel_.own_world, &request);
    return request;
  }

  Channel& channel_;
  const int* ranks_ = nullptr;
  int size_;
  int root_ = 0;
  int own_;
};

/// Requests that are finished when it goes out of scope. Once it is full, each new one waits for the oldest.
class OpenRequests {
 public:
  explicit OpenRequests(const Team& team) : team_(team) {}
  OpenRequests(const OpenRequests&) = delete;
  OpenRequests& operator=(const OpenRequests&) = delete;
  ~OpenRequests() {
    while (finished_ < added_) finish_oldest();
  }

  void add(Team::Request request) {
    if (added_ - finished_ == requests_.size()) finish_oldest();
    requests_[added_++ % requests_.size()] = request;
  }

 private:
  void finish_oldest() { team_.finish(requests_[finished_++ % requests_.size()]); }

  const Team& team_;
  std::array<Team::Request, 256> requests_;
  std::size_t added_ = 0;
  std::size_t finished_ = 0;
};

}  // namespace sadvise::preload
