#include "advisor/daemon/process.hpp"

#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "advisor/daemon/cluster_reader.hpp"
#include "advisor/daemon/daemon.hpp"
#include "advisor/daemon/privileges.hpp"
#include "advisor/protocol/operations.hpp"
#include "advisor/system/daemon_lock.hpp"

namespace sadvise::daemon {
namespace {

/// How long a stop waits for slurmctld or a disk, and how long for work that nobody needs any more.
constexpr std::chrono::seconds stop_limit{5};
constexpr std::chrono::seconds long_work_limit{1};

/// sd_notify(3), which is one datagram.
void tell_systemd_ready() {
  const char* const name = std::getenv("NOTIFY_SOCKET");
  sockaddr_un address{AF_UNIX};
  const std::size_t length =
      std::string_view(name == nullptr ? "" : name).copy(address.sun_path, sizeof address.sun_path);
  if (length == 0) return;
  if (address.sun_path[0] == '@') address.sun_path[0] = '\0';
  const Descriptor channel(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0), "reach systemd");
  constexpr std::string_view ready = "READY=1";
  check_system(
      sendto(channel.get(), ready.data(), ready.size(), 0, reinterpret_cast<const sockaddr*>(&address),
             offsetof(sockaddr_un, sun_path) + length) >= 0,
      "reach systemd");
}

void reload(Daemon& daemon) {
  try {
    daemon.answer(protocol::Reload::path, protocol::encode(protocol::Reload{"SIGHUP"}), {getuid(), true});
  } catch (const Error&) {
    // The log and the audit have it, and the old configuration stays.
  }
}

void await_stop(Daemon& daemon, const sigset_t& signals) {
  for (int signal = 0; signal != SIGTERM && signal != SIGINT; sigwait(&signals, &signal)) {
    if (signal == SIGHUP) reload(daemon);
  }
}

/// Nothing needs a clean end: the spool has the events, SQLite undoes an open transaction, and
/// sadvise-weights goes on by itself.
[[noreturn]] void exit_without(std::string_view awaited) {
  spdlog::warn("stopping without waiting for {}", awaited);
  std::_Exit(EXIT_SUCCESS);
}

/// Ends the process unless it is destroyed in time, for work that cannot be broken off.
std::jthread limit_wait(std::chrono::seconds limit, std::string_view awaited) {
  return std::jthread([=](const std::stop_token& stopped) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stopped, limit, [] { return false; });
    if (!stopped.stop_requested()) exit_without(awaited);
  });
}

/// For the start, which after an upgrade can take minutes. A SIGHUP stays pending until it is over.
std::chrono::milliseconds exit_if_told_to_stop(const std::stop_token&) {
  sigset_t pending;
  sigpending(&pending);
  if (sigismember(&pending, SIGTERM) == 1 || sigismember(&pending, SIGINT) == 1)
    exit_without("the end of the start");
  return std::chrono::milliseconds(100);
}

}  // namespace

void run(const Config& config) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);

  std::jthread time_limit;  // first, so that it outlasts all the rest
  // A second daemon must fail before its child undoes the first one's weights. One that is still starting
  // does not listen yet, but has the database.
  const Descriptor listener = http::bind_port(config.host, config.port);
  if (const auto other = daemon_using(config.database)) {
    throw Error(fmt::format("cannot use the database {}: another sadvised has it, as process {}",
                            config.database.string(), *other));
  }
  Controller controller;
  try {
    controller.selector_socket =
        std::make_shared<const Descriptor>(bind_selector_socket(find_account(config.user)));
  } catch (const Error& error) {
    controller.selector_socket_problem = error.what();
    spdlog::warn("{}, so the selector cannot connect", error.what());
  }
  controller.set_weights = start_child_and_drop_privileges(config);
  if (!controller.set_weights) spdlog::info("not started as root, so only the selector can choose nodes");
  ClusterReader reader;
  controller.read = [&] { return reader.read(); };
  controller.read_step = slurm::load_step_nodes;
  controller.take_topology = [&] { return reader.take_topology(); };
  std::jthread fit_limit;
  std::optional<Periodic> start_watcher(std::in_place, exit_if_told_to_stop);
  // It gets a copy, so that the wait for sadvise-weights comes after its end.
  Daemon daemon(config, controller);
  start_watcher.reset();
  http::Server server(listener, daemon);
  {
    // Not on this thread, where a request that holds the database would keep a signal waiting.
    const Periodic database_thread([&](const std::stop_token&) {
      daemon.update_database();
      return Daemon::update_interval;
    });
    spdlog::info("sadvised {} listens on port {} as {}, {}", SADVISE_VERSION, config.port, config.user,
                 config.describe_modes());
    tell_systemd_ready();
    await_stop(daemon, signals);

    time_limit = limit_wait(stop_limit, "slurmctld or a disk, which may not be answering");
    const bool have_requests_ended = server.close(long_work_limit);
    daemon.finish();
    if (!have_requests_ended) exit_without("a long request");
  }
  daemon.update_database();
  spdlog::info("stopping");
  fit_limit = limit_wait(long_work_limit, "a fit of the history, or a reading of slurmctld");
}

}  // namespace sadvise::daemon
