// Gather and scatter.

#include "plugin/mpi/schedules.hpp"

namespace sadvise::preload {
namespace {

int subtree_size_of(int member, const Team& team) {
  return member == 0 ? team.size() : std::min(member & -member, team.size() - member);
}

/// The root asks one member after another for its block, so that they do not all send at once.
void gather_on_request(const Team& team, const char* own, char* whole, std::int64_t block_bytes) {
  char token = 0;
  if (team.own() != 0) {
    team.receive(0, &token, 1);
    return team.send(0, own, block_bytes);
  }
  // With two at a time, the link stays busy while a request is on its way.
  std::array<Team::Request, 2> receives{};
  for (int member = 1; member < team.size(); ++member) {
    Team::Request& receive = receives[member % 2];
    team.finish(receive);
    receive = team.start_receive(member, whole + team.rank_of(member) * block_bytes, block_bytes);
    team.send(member, &token, 1);
  }
  for (Team::Request& receive : receives) team.finish(receive);
}

/// Moves the first `bytes_before` of `bytes` to the end.
void copy_rotated(char* to, const char* from, std::int64_t bytes, std::int64_t bytes_before) {
  copy_bytes(to, from + bytes_before, bytes - bytes_before);
  copy_bytes(to + bytes - bytes_before, from, bytes_before);
}

}  // namespace

int subtree_size(const Team& team) { return subtree_size_of(team.own(), team); }

void gather_subtrees(const Team& team, char* subtree, const Blocks& blocks) {
  const Tree tree(Method::binomial, team);
  for (int index = 0; index < tree.children(); ++index) {
    const int child = tree.child(index);
    team.receive(child, subtree + blocks.bytes(team.own(), child - team.own()),
                 blocks.bytes(child, subtree_size_of(child, team)));
  }
  if (tree.parent() >= 0) team.send(tree.parent(), subtree, blocks.bytes(team.own(), subtree_size(team)));
}

void scatter_subtrees(const Team& team, char* subtree, const Blocks& blocks) {
  const Tree tree(Method::binomial, team);
  if (tree.parent() >= 0) team.receive(tree.parent(), subtree, blocks.bytes(team.own(), subtree_size(team)));
  for (int index = tree.children(); index-- > 0;) {
    const int child = tree.child(index);
    team.send(child, subtree + blocks.bytes(team.own(), child - team.own()),
              blocks.bytes(child, subtree_size_of(child, team)));
  }
}

void gather(const Team& team, Method method, const char* own, char* whole, std::int64_t block_bytes,
            char* spare) {
  const std::int64_t bytes = team.size() * block_bytes;
  const std::int64_t roots_place = team.rank_of(0) * block_bytes;
  const bool is_root = team.own() == 0;
  if (method == Method::binomial) {
    char* const subtree = is_root && roots_place == 0 ? whole : spare;
    copy_bytes(subtree, own, block_bytes);
    gather_subtrees(team, subtree, {bytes, team.size()});
    if (is_root && roots_place != 0) copy_rotated(whole, subtree, bytes, bytes - roots_place);
    return;
  }
  if (is_root) copy_bytes(whole + roots_place, own, block_bytes);
  if (method == Method::linear_sync) return gather_on_request(team, own, whole, block_bytes);
  if (!is_root) return team.send(0, own, block_bytes);
  for (int member = 1; member < team.size(); ++member)
    team.receive(member, whole + team.rank_of(member) * block_bytes, block_bytes);
}

void scatter(const Team& team, Method method, const char* whole, char* own, std::int64_t block_bytes,
             char* spare) {
  const std::int64_t bytes = team.size() * block_bytes;
  const std::int64_t roots_place = team.rank_of(0) * block_bytes;
  if (team.own() != 0) {
    if (method != Method::binomial) return team.receive(0, own, block_bytes);
    scatter_subtrees(team, spare, {bytes, team.size()});
    return copy_bytes(own, spare, block_bytes);
  }
  if (method == Method::binomial) {
    if (roots_place != 0) copy_rotated(spare, whole, bytes, roots_place);
    // The root only reads it.
    scatter_subtrees(team, roots_place != 0 ? spare : const_cast<char*>(whole), {bytes, team.size()});
  } else {
    OpenRequests sends(team);
    for (int member = 1; member < team.size(); ++member) {
      Team::Request send = team.start_send(member, whole + team.rank_of(member) * block_bytes, block_bytes);
      method == Method::linear ? team.finish(send) : sends.add(send);
    }
  }
  copy_bytes(own, whole + roots_place, block_bytes);
}

}  // namespace sadvise::preload
