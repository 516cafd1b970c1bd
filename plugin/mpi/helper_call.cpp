#include "plugin/mpi/helper_call.hpp"

#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstddef>

#include "plugin/mpi/clock.hpp"

namespace sadvise::preload {
namespace {

constexpr std::int64_t nanoseconds_per_ms = 1'000'000;
constexpr std::int64_t timeout_ms = 1000;
constexpr int exit_wait_ms = 10;

/// With no environment, so without this library, and with no descriptor of the program's. Unlike fork,
/// posix_spawn leaves memory that an adapter has pinned alone. Returns 0 on failure.
pid_t start(const char* path, int channel) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_adddup2(&files, channel, standard);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  posix_spawnattr_t attributes;
  sigset_t no_signals;
  sigemptyset(&no_signals);
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &no_signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  const std::array<char*, 2> words{const_cast<char*>(path), nullptr};
  pid_t child = 0;
  if (posix_spawn(&child, path, &files, &attributes, words.data(), &words.back()) != 0) child = 0;
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return child;
}

/// Returns whether the helper closed its end in time.
bool send_input(int channel, std::string_view input) {
  const std::int64_t give_up_at = now_nanoseconds() + timeout_ms * nanoseconds_per_ms;
  std::array<char, 256> ignored{};
  for (std::int64_t left_ms = timeout_ms; left_ms > 0;
       left_ms = (give_up_at - now_nanoseconds()) / nanoseconds_per_ms) {
    pollfd end{channel, input.empty() ? short{POLLIN} : short{POLLOUT}, 0};
    if (poll(&end, 1, static_cast<int>(left_ms)) <= 0) continue;
    const ssize_t moved = input.empty()
                              ? recv(channel, ignored.data(), ignored.size(), MSG_DONTWAIT)
                              : send(channel, input.data(), input.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (moved == 0 || (moved < 0 && errno != EAGAIN && errno != EINTR)) return true;
    if (moved < 0 || input.empty()) continue;
    input.remove_prefix(moved);
    if (input.empty()) shutdown(channel, SHUT_WR);
  }
  return false;
}

struct HelperArguments {
  const char* path;
  std::string_view input;
};

int run_helper(void* arguments) {
  const auto [path, input] = *static_cast<const HelperArguments*>(arguments);
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return 0;
  const pid_t helper = start(path, ends[1]);
  close(ends[1]);
  if (helper != 0 && !send_input(ends[0], input)) kill(helper, SIGKILL);
  close(ends[0]);
  // One that is stuck in the kernel is not waited for.
  for (int waited_ms = 0; helper != 0 && waited_ms < exit_wait_ms && waitpid(helper, nullptr, WNOHANG) == 0;
       ++waited_ms)
    poll(nullptr, 0, 1);
  return 0;
}

}  // namespace

// A child that has called exec always sends SIGCHLD when it ends, which the program might take for the death
// of its own worker. So the helper is started by an intermediate process, which ends without a signal and is
// hidden from wait(). That process shares our memory while this thread sleeps, so all signals are blocked to
// keep the program's handlers from running in it.
void call_helper(const char* path, std::string_view input) {
  alignas(std::max_align_t) static constinit std::array<std::byte, 256 << 10> stack{};
  HelperArguments arguments{path, input};
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const pid_t intermediate =
      clone(run_helper, stack.data() + stack.size(), CLONE_VM | CLONE_VFORK, &arguments);
  if (intermediate > 0) waitpid(intermediate, nullptr, __WALL);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

}  // namespace sadvise::preload
