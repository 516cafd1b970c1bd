#include "plugin/mpi/helper_call.hpp"

#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "plugin/mpi/clock.hpp"

namespace sadvise::preload {
namespace {

constexpr std::int64_t nanoseconds_per_ms = 1'000'000;
constexpr std::int64_t patience_ms = 1000;
constexpr int time_to_die_ms = 10;

/// With no environment, so without this library, and with no descriptor of the program's. Unlike fork,
/// posix_spawn leaves memory that an adapter has pinned alone. Returns 0 on failure.
pid_t start(const char* path, int channel) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_adddup2(&files, channel, standard);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  const std::array<char*, 2> words{const_cast<char*>(path), nullptr};
  pid_t child = 0;
  if (posix_spawn(&child, path, &files, nullptr, words.data(), &words.back()) != 0) child = 0;
  posix_spawn_file_actions_destroy(&files);
  return child;
}

/// Returns whether the helper closed its end in time.
bool feed(int channel, std::string_view facts) {
  const std::int64_t give_up_at = now_nanoseconds() + patience_ms * nanoseconds_per_ms;
  std::array<char, 256> ignored{};
  for (std::int64_t left_ms = patience_ms; left_ms > 0;
       left_ms = (give_up_at - now_nanoseconds()) / nanoseconds_per_ms) {
    pollfd end{channel, facts.empty() ? short{POLLIN} : short{POLLOUT}, 0};
    if (poll(&end, 1, static_cast<int>(left_ms)) <= 0) continue;
    const ssize_t moved = facts.empty()
                              ? recv(channel, ignored.data(), ignored.size(), MSG_DONTWAIT)
                              : send(channel, facts.data(), facts.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (moved == 0 || (moved < 0 && errno != EAGAIN && errno != EINTR)) return true;
    if (moved < 0 || facts.empty()) continue;
    facts.remove_prefix(moved);
    if (facts.empty()) shutdown(channel, SHUT_WR);
  }
  return false;
}

}  // namespace

void call_helper(const char* path, std::string_view facts) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
  const pid_t helper = start(path, ends[1]);
  close(ends[1]);
  if (helper != 0 && !feed(ends[0], facts)) kill(helper, SIGKILL);
  close(ends[0]);
  // One that is stuck in the kernel is not waited for.
  for (int waited_ms = 0; helper != 0 && waited_ms < time_to_die_ms && waitpid(helper, nullptr, WNOHANG) == 0;
       ++waited_ms)
    poll(nullptr, 0, 1);
}

}  // namespace sadvise::preload
