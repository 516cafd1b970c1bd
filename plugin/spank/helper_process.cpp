#include "plugin/spank/helper_process.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <memory>

namespace sadvise::plugin {
namespace {

using namespace std::chrono_literals;

/// The timeout until the helper has read the configuration and printed its `budget` line.
constexpr Clock::duration initial_timeout = 1s;
constexpr Clock::duration max_timeout = 5s;
constexpr Clock::duration exit_wait = 10ms;
constexpr std::size_t max_output_bytes = std::size_t{16} << 20U;

/// The plugin is PREFIX/lib/slurm/sadvise.so, or a link to that.
/// With no environment, no blocked signal and none of Slurm's descriptors. Returns 0 on failure.
pid_t spawn(std::string path, int channel) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, channel, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, channel, STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  const std::array<char*, 2> arguments{path.data(), nullptr};
  pid_t process = 0;
  const int failure =
      posix_spawn(&process, path.c_str(), &files, &attributes, arguments.data(), &arguments[1]);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return failure == 0 ? process : 0;
}

bool is_complete(std::string_view output) { return output.ends_with("\ndone\n"); }

class Helper {
 public:
  Helper() {
    std::string path = installed_file("libexec/sadvise/sadvise-ask");
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
    channel_ = ends[0];
    process_ = spawn(std::move(path), ends[1]);
    close(ends[1]);
  }
  Helper(const Helper&) = delete;
  Helper& operator=(const Helper&) = delete;

  ~Helper() {
    if (channel_ >= 0) close(channel_);
    // One that is stuck in the kernel does not die at once, and is not waited for.
    const Clock::time_point give_up = Clock::now() + exit_wait;
    while (process_ != 0 && waitpid(process_, nullptr, WNOHANG) == 0 && Clock::now() < give_up) {
      kill(process_, SIGKILL);
      usleep(100);
    }
  }

  /// Returns the output, once that has its last line or the helper has ended. Nothing on a timeout.
  std::optional<std::string> ask(const std::string& question) {
    started_at_ = Clock::now();
    std::string_view input(question.c_str(), question.size() + 1);  // an empty record ends it
    std::string output;
    std::array<char, 4096> block{};
    while (process_ != 0 && output.size() < max_output_bytes &&
           await(input.empty() ? POLLIN : POLLOUT, output)) {
      const bool sending = !input.empty();
      const ssize_t count = sending ? send(channel_, input.data(), input.size(), MSG_DONTWAIT | MSG_NOSIGNAL)
                                    : recv(channel_, block.data(), block.size(), MSG_DONTWAIT);
      if (count < 0 && (errno == EAGAIN || errno == EINTR)) continue;
      if (count <= 0) return output;
      if (sending) input.remove_prefix(count);
      if (!sending && is_complete(output.append(block.data(), count))) return output;
    }
    return std::nullopt;
  }

 private:
  /// Returns false once the timeout has passed.
  bool await(short event, const std::string& output) const {
    constexpr std::string_view budget_line = "budget ";
    Clock::duration timeout = initial_timeout;
    if (output.starts_with(budget_line)) {
      const std::chrono::milliseconds budget(std::strtol(&output[budget_line.size()], nullptr, 10));
      timeout = std::min<Clock::duration>(budget, max_timeout);
    }
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(started_at_ + timeout - Clock::now());
    pollfd channel{channel_, event, 0};
    return left > 0ms && poll(&channel, 1, static_cast<int>(left.count())) != 0;
  }

  Clock::time_point started_at_;
  int channel_ = -1;
  pid_t process_ = 0;
};

struct HelperCache {
  bool keep_alive = false;
  std::optional<Helper> helper;
};

HelperCache& helper_cache() {
  static auto* const only = new HelperCache;
  return *only;
}

}  // namespace

std::optional<std::string> run_helper(const std::string& input) {
  std::optional<Helper>& helper = helper_cache().helper;
  std::optional<std::string> output = helper ? helper->ask(input) : "";
  // No helper was running, or it has exited since its last answer.
  if (output == "") output = helper.emplace().ask(input);
  if (!helper_cache().keep_alive || !is_complete(output.value_or(""))) helper.reset();
  return output;
}

void keep_helper(bool keep) {
  helper_cache().keep_alive = keep;
  if (!keep) helper_cache().helper.reset();
}

std::string installed_file(const std::string& relative_path) {
  Dl_info self{};
  if (dladdr(reinterpret_cast<void*>(&installed_file), &self) == 0) return {};
  const std::unique_ptr<char, void (*)(void*)> real(realpath(self.dli_fname, nullptr), std::free);
  if (!real) return {};
  const std::string plugin = real.get();
  return plugin.substr(0, plugin.rfind('/')) + "/../../" + relative_path;
}

}  // namespace sadvise::plugin
