#include "advisor/system/child.hpp"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

namespace sadvise {

Child::Child(const std::vector<std::string>& command, Signals signals) {
  const std::string action = "start " + command.at(0);
  std::array<int, 2> ends{};
  check_system(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0, action);
  channel_.emplace(ends[0], action);
  const Descriptor theirs(ends[1], action);

  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, theirs.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, theirs.get(), STDOUT_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);  // its mask is empty, and its group a new one
  if (signals == Signals::apart)
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
  const int cause = posix_spawnp(&process_, arguments[0], &files, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  errno = cause;
  check_system(cause == 0, action);
}

void Child::end_input() { shutdown(channel_->get(), SHUT_WR); }

void Child::terminate(int signal) const { kill(-process_, signal); }

bool Child::wait() {
  if (channel_) {
    channel_.reset();
    int status = 0;
    succeeded_ = TEMP_FAILURE_RETRY(waitpid(process_, &status, 0)) == process_ && status == 0;
  }
  return succeeded_;
}

std::optional<Output> run_with_timeout(const std::vector<std::string>& command,
                                       std::chrono::milliseconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  Child child(command, Child::Signals::apart);
  child.end_input();
  Output output;
  while (child.channel().await_line(deadline)) {
    std::optional<std::string> line = child.channel().read_line();
    if (!line) {
      output.succeeded = child.wait();
      return output;
    }
    output.lines.push_back(std::move(*line));
  }
  child.terminate(SIGKILL);
  return std::nullopt;
}

}  // namespace sadvise
