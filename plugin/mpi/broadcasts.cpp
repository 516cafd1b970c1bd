#include <bit>
#include <utility>

#include "models/schedules/round_optimal.hpp"
#include "plugin/mpi/schedules.hpp"

namespace sadvise::preload {
namespace {

/// Small segments are sent eagerly, and a rank need not wait for one until it must send it on, so a late peer
/// holds up little. A large one moves when its receive is posted, and would share the link with any other.
constexpr std::size_t max_open_receives = 16;
constexpr std::int64_t large_segment_bytes = 64 << 10;

void broadcast_round_optimal(const Team& team, char* data, std::int64_t bytes, std::int64_t segment_bytes) {
  const RoundOptimalBroadcast part(team.size(), (bytes + segment_bytes - 1) / segment_bytes, team.own());
  const auto start_of = [&](std::int64_t segment) { return data + segment * segment_bytes; };
  const auto bytes_of = [&](std::int64_t segment) {
    return std::min(segment_bytes, bytes - segment * segment_bytes);
  };
  struct Receive {
    Team::Request request = 0;
    std::int64_t segment = 0;
  };
  std::array<Receive, max_open_receives> receives;
  for (std::int64_t index = 0; index < part.rounds(); ++index) {
    const auto [send, receive] = part.round(index);
    Receive& slot = receives[segment_bytes < large_segment_bytes ? index % receives.size() : 0];
    team.finish(slot.request);
    if (receive) {
      slot = {team.start_receive(static_cast<int>(receive->peer), start_of(receive->segment),
                                 bytes_of(receive->segment)),
              receive->segment};
    }
    if (!send) continue;
    for (Receive& open : receives) {
      if (open.segment == send->segment) team.finish(open.request);
    }
    // One send at a time: later segments would share the link with the one that is waited for.
    team.send(static_cast<int>(send->peer), start_of(send->segment), bytes_of(send->segment));
  }
  for (Receive& open : receives) team.finish(open.request);
}

/// The next segment arrives while one is passed on.
void broadcast_down_tree(const Team& team, Method method, char* data, std::int64_t bytes,
                         std::int64_t segment_bytes) {
  const Tree tree(method, team);
  const auto start_receive = [&](std::int64_t start) -> Team::Request {
    if (tree.parent() < 0 || start >= bytes) return 0;
    return team.start_receive(tree.parent(), data + start, std::min(segment_bytes, bytes - start));
  };
  Team::Request arriving = start_receive(0);
  for (std::int64_t start = 0; start < bytes; start += segment_bytes) {
    team.finish(arriving);
    arriving = start_receive(start + segment_bytes);
    OpenRequests sends(team);
    for (int index = tree.children(); index-- > 0;) {
      Team::Request send =
          team.start_send(tree.child(index), data + start, std::min(segment_bytes, bytes - start));
      method == Method::binomial ? team.finish(send) : sends.add(send);
    }
  }
}

}  // namespace

Tree::Tree(Method method, const Team& team) : is_star_(method == Method::linear) {
  const std::int64_t own = team.own();
  if (is_star_) {
    if (own == 0) {
      children_ = team.size() - 1;
    } else {
      parent_ = 0;
    }
  } else if (method == Method::pipeline) {
    parent_ = team.own() - 1;
    add_child(own + 1, team);
  } else if (method == Method::binary_tree) {
    // A level holds the first children of the level above, and then the second ones.
    const auto width = static_cast<int>(std::bit_floor<unsigned>(own + 1));
    if (own > 0) parent_ = team.own() - (own - width / 2 < width - 1 ? width / 2 : width);
    add_child(own + 2 * std::int64_t{width}, team);
    add_child(own + width, team);
  } else {
    join_by_digits(method == Method::knomial ? 4 : 2, team);
  }
}

void Tree::add_child(std::int64_t member, const Team& team) {
  if (member < team.size()) listed_[children_++] = static_cast<int>(member);
}

/// A member's parent is its number without the lowest digit that is not zero.
void Tree::join_by_digits(int radix, const Team& team) {
  for (std::int64_t place = 1; place < team.size(); place *= radix) {
    if (const std::int64_t rest = team.own() % (place * radix); rest != 0) {
      parent_ = team.own() - static_cast<int>(rest);
      return;
    }
    for (int digit = 1; digit < radix; ++digit) add_child(team.own() + digit * place, team);
  }
}

void broadcast(const Team& team, Method method, char* data, std::int64_t bytes, std::int64_t segment_bytes) {
  if (team.size() < 2) return;
  if (segment_bytes == 0) segment_bytes = bytes;
  if (method == Method::round_optimal) return broadcast_round_optimal(team, data, bytes, segment_bytes);
  if (method != Method::scatter_allgather && method != Method::scatter_allgather_ring)
    return broadcast_down_tree(team, method, data, bytes, segment_bytes);

  const Blocks blocks(bytes, team.size());
  scatter_subtrees(team, data + blocks.start(team.own()), blocks);
  allgather(team, method == Method::scatter_allgather ? Method::recursive_doubling : Method::ring, data,
            blocks,
            /*root_has_all=*/true);
}

}  // namespace sadvise::preload
