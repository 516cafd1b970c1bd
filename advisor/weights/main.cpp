// sadvise-weights: the only part that runs with privileges. sadvised starts it and gives it one order a line:
//   lease CHANGES   lower these weights for at most lease_duration; with no changes, end the lease
//   tier CHANGES    make this the standing tier
// It answers each with "ok" or the cause of the failure. At the end of its input it puts every weight back.

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <functional>
#include <iostream>
#include <string_view>
#include <thread>
#include <tuple>

#include "advisor/weights/journals.hpp"

namespace sadvise {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::seconds retry_interval{1};

/// Returns the cause of a failure, or nothing.
std::optional<std::string> attempt(const std::function<void()>& action) {
  try {
    action();
    return std::nullopt;
  } catch (const std::exception& error) {
    std::cerr << "sadvise-weights: " << error.what() << '\n';
    return error.what();
  }
}

/// SIGTERM comes from a service manager, which waits for us and then runs `sadvise release`. So it counts as
/// the end of the input, and leaves a few seconds to put the weights back.
void stop_soon_at_sigterm() {
  constexpr unsigned grace_seconds = 5;
  std::signal(SIGALRM, [](int) {
    constexpr std::string_view message =
        "sadvise-weights: cannot put the weights back in time; the next start or `sadvise release` does "
        "that\n";
    std::ignore = write(STDERR_FILENO, message.data(), message.size());
    _exit(1);
  });
  std::signal(SIGTERM, [](int) {
    std::signal(SIGTERM, SIG_IGN);
    shutdown(STDOUT_FILENO, SHUT_RD);  // the input's socket, by the descriptor that stays open
    alarm(grace_seconds);
  });
  // sadvised starts us with it blocked.
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigprocmask(SIG_UNBLOCK, &signals, nullptr);
}

class WeightServer {
 public:
  explicit WeightServer(const std::filesystem::path& database) : journals_(database) {}

  void serve() {
    Descriptor parent(STDIN_FILENO, "listen to sadvised");
    // A predecessor may have been killed with weights changed.
    for (bool has_stale_changes = true;;) {
      if (has_stale_changes) has_stale_changes = attempt([&] { journals_.undo(); }).has_value();
      if (lease_end_ && Clock::now() >= *lease_end_ && !attempt([&] { journals_.lease.undo(); }))
        lease_end_.reset();

      // This process times the lease, since the daemon may be stopped or hung.
      const std::chrono::milliseconds tick{has_stale_changes || lease_end_ ? 100 : 60'000};
      if (!parent.await_line(Clock::now() + tick)) continue;
      const auto order = parent.read_line();
      if (!order) return;
      const auto failure =
          has_stale_changes ? "older weights are not yet put back" : attempt([&] { execute(*order); });
      if (attempt([&] { parent.write_all(failure.value_or("ok") + '\n', "answer sadvised"); })) return;
    }
  }

  /// Whatever still fails stays in the journals, for the next start or `sadvise release`.
  bool restore_all() {
    constexpr int tries = 5;
    for (int tried = 0; tried < tries; ++tried) {
      if (!attempt([&] { journals_.undo(); })) return true;
      std::this_thread::sleep_for(retry_interval);
    }
    return false;
  }

 private:
  void execute(const std::string& order) {
    const std::string verb = order.substr(0, order.find(' '));
    const std::vector<WeightChange> changes = read_changes(order.substr(verb.size()));
    if (parse_named<WeightSet>(verb) == WeightSet::tier) return journals_.tier.apply(changes);
    lease_end_ = Clock::now();  // so that a lease that fails halfway is undone at once
    journals_.lease.apply(changes);
    lease_end_ = changes.empty() ? std::nullopt : std::optional(Clock::now() + lease_duration);
  }

  WeightJournals journals_;
  std::optional<Clock::time_point> lease_end_;
};

}  // namespace
}  // namespace sadvise

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "sadvise-weights is started by sadvised\n";
    return 2;
  }
  // A signal to the whole service must not end us before the weights are back.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGTSTP}) std::signal(signal, SIG_IGN);
  bool all_restored = false;
  sadvise::attempt([&] {
    // Two processes, so that either can be killed: one serves, and the other waits to clean up after it.
    const pid_t server = fork();
    sadvise::check_system(server >= 0, "fork");
    sadvise::WeightServer weight_server(argv[1]);
    if (server == 0) {
      sadvise::stop_soon_at_sigterm();
      weight_server.serve();
    } else {
      close(STDIN_FILENO);
      close(STDOUT_FILENO);
      int status = 0;
      all_restored = waitpid(server, &status, 0) == server && status == 0;
      if (WIFEXITED(status)) return;
      sadvise::stop_soon_at_sigterm();
    }
    all_restored = weight_server.restore_all();
  });
  return all_restored ? 0 : 1;
}
