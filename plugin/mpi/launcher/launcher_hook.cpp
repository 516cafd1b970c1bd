// libsadvise-mpirun.so, which a batch script gets in place of the preload. It defines no MPI function, and
// does nothing in any program but an MPI launcher. There it asks the helper whether the launcher's program
// may have the preload, and sets the variables that the ranks then inherit.
//
// A script may run programs with a C library of their own, so it calls only functions that old ones have too.

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <string_view>

#include "plugin/mpi/clock.hpp"
#include "plugin/mpi/preload_list.hpp"

namespace sadvise::preload {
namespace {

constexpr std::int64_t nanoseconds_per_ms = 1'000'000;
/// The helper keeps the site's deadline itself.
constexpr std::int64_t timeout_ms = 5000;

bool is_launcher(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  // As in mpirun.openmpi and mpiexec.hydra.
  const std::string_view stem(path.data(), std::min(path.find('.'), path.size()));
  return stem == "mpirun" || stem == "mpiexec" || stem == "orterun" || stem == "prterun";
}

/// With no environment. Returns a negative number on failure.
pid_t start_helper(const char* path, int channel) {
  const pid_t child = fork();
  if (child != 0) return child;
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(channel, standard);
  const std::array<char*, 2> words{const_cast<char*>(path), nullptr};
  execve(path, words.data(), &words.back());
  _exit(EXIT_FAILURE);
}

class Conversation {
 public:
  explicit Conversation(int channel) : channel_(channel) {}

  void ask(char** arguments, const char* config) {
    std::array<char, 24> now{};
    std::snprintf(now.data(), now.size(), "%lld", static_cast<long long>(now_nanoseconds()));
    write_record("counted_from_ns=", now.data());
    write_record("event=", "launcher");
    write_record("question=", "1");
    write_record("config=", config != nullptr ? config : "");
    for (char** argument = arguments + 1; *argument != nullptr; ++argument)
      write_record("argument=", *argument);
    for (char** variable = environ; *variable != nullptr; ++variable) write_record("variable=", *variable);
    shutdown(channel_, SHUT_WR);
  }

  /// The helper's lines. Null unless they end with `done`.
  char* read_answer() {
    static constinit std::array<char, 16384> text{};
    std::size_t size = 0;
    while (size + 1 < text.size() && wait_for(POLLIN)) {
      const ssize_t bytes = recv(channel_, &text[size], text.size() - 1 - size, MSG_DONTWAIT);
      if (bytes <= 0) break;
      size += bytes;
    }
    return std::string_view(text.data(), size).ends_with("\ndone\n") ? text.data() : nullptr;
  }

 private:
  bool wait_for(short event) const {
    pollfd end{channel_, event, 0};
    const std::int64_t left_ms = (give_up_at_ - now_nanoseconds()) / nanoseconds_per_ms;
    return left_ms > 0 && poll(&end, 1, static_cast<int>(left_ms)) > 0;
  }

  void write_record(std::string_view key, const char* value) const {
    for (std::string_view rest : {key, std::string_view(value, std::strlen(value) + 1)}) {
      while (!rest.empty() && wait_for(POLLOUT)) {
        const ssize_t bytes = send(channel_, rest.data(), rest.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
        if (bytes <= 0) return;
        rest.remove_prefix(bytes);
      }
    }
  }

  int channel_;
  std::int64_t give_up_at_ = now_nanoseconds() + timeout_ms * nanoseconds_per_ms;
};

void follow(char* lines) {
  for (char* line = nullptr; (line = strsep(&lines, "\n")) != nullptr;) {
    const std::string_view word = strsep(&line, " ");
    const char* const name = strsep(&line, "=");
    if (word == "set" && line != nullptr) setenv(name, line, 1);
    if (word == "unset" && name != nullptr) unsetenv(name);
  }
}

[[gnu::constructor]] void on_load(int count, char** arguments) {
  if (count < 2 || !is_launcher(arguments[0])) return;
  const char* const own_path = std::getenv("SADVISE_SET_LD_PRELOAD");
  const char* const helper_path = std::getenv("SADVISE_MPI_HELPER");
  if (own_path == nullptr || *own_path == '\0' || helper_path == nullptr) return;
  remove_from_preload_list(own_path);

  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
  const pid_t helper = start_helper(helper_path, ends[1]);
  close(ends[1]);
  if (helper > 0) {
    Conversation conversation(ends[0]);
    conversation.ask(arguments, std::getenv("SADVISE_MPI_CONFIG"));
    follow(conversation.read_answer());
    kill(helper, SIGKILL);
    // One that is stuck in the kernel is not waited for.
    for (int waited_ms = 0; waited_ms < 100 && waitpid(helper, nullptr, WNOHANG) == 0; ++waited_ms)
      poll(nullptr, 0, 1);
  }
  close(ends[0]);
}

}  // namespace
}  // namespace sadvise::preload
