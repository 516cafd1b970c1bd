#include "advisor/daemon/process.hpp"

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

namespace sadvise::daemon {
namespace {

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

void serve(Daemon& daemon, const sigset_t& signals) {
  constexpr timespec interval{.tv_sec = 0,
                              .tv_nsec = std::chrono::nanoseconds(Daemon::update_interval).count()};
  for (int signal = 0; signal != SIGTERM && signal != SIGINT;
       signal = sigtimedwait(&signals, nullptr, &interval)) {
    if (signal == SIGHUP) reload(daemon);
    daemon.update_database();
  }
}

/// Ends the process unless it is destroyed in time. A call to slurmctld or to a shared disk cannot be broken
/// off. Nothing needs a clean end: the spool has the events, and sadvise-weights goes on by itself.
std::jthread limit_time_to_stop() {
  return std::jthread([](const std::stop_token& stopped) {
    constexpr std::chrono::seconds limit{5};
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stopped, limit, [] { return false; });
    if (stopped.stop_requested()) return;
    spdlog::warn("stopping after {} s, with work unfinished: slurmctld or a disk may not be answering",
                 limit.count());
    std::_Exit(EXIT_SUCCESS);
  });
}

}  // namespace

void run(const Config& config) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);

  std::jthread time_limit;  // first, so that it outlasts all the rest
  // The port comes first: a second daemon must fail before its child undoes the first one's weights.
  const Descriptor listener = http::listen_on(config.host, config.port);
  Controller controller;
  try {
    controller.selector_socket =
        std::make_shared<const Descriptor>(listen_for_selector(find_account(config.user)));
  } catch (const Error& error) {
    controller.selector_socket_problem = error.what();
    spdlog::warn("{}, so the selector cannot connect", error.what());
  }
  controller.set_weights = start_child_and_drop_privileges(config);
  if (!controller.set_weights) spdlog::info("not started as root, so only the selector can choose nodes");
  ClusterReader reader;
  controller.read = [&] { return reader.read(); };
  controller.take_topology = [&] { return reader.take_topology(); };
  Daemon daemon(config, std::move(controller));
  {
    const http::Server server(listener, daemon);
    spdlog::info("sadvised {} listens on port {} as {}, in mode {}", SADVISE_VERSION, config.port,
                 config.user, name_of(config.policy.mode));
    tell_systemd_ready();
    serve(daemon, signals);
    time_limit = limit_time_to_stop();
  }
  daemon.finish();
  spdlog::info("stopping");
}

}  // namespace sadvise::daemon
