#include "advisor/daemon/selector_socket.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "advisor/daemon/failure_log.hpp"

namespace sadvise::daemon {
namespace {

namespace wire = protocol::selector;

/// The selector sends its message at once and waits for the reply, so only a stopped slurmctld takes this
/// long.
constexpr timeval transfer_timeout{.tv_sec = 0, .tv_usec = 200'000};

std::string receive_message(const Descriptor& connection) {
  std::string message;
  std::array<char, 16384> block{};
  for (ssize_t count = 0; message.size() <= wire::max_message_bytes &&
                          (count = recv(connection.get(), block.data(), block.size(), 0)) > 0;) {
    message.append(block.data(), count);
  }
  return message;
}

void serve_connection(const Descriptor& connection, jobs::SelectorService& service) {
  const Clock::time_point arrived_at = Clock::now();
  ucred peer{};
  socklen_t size = sizeof peer;
  if (getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 ||
      !service.is_slurmctld(peer.uid))
    return;
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
    setsockopt(connection.get(), SOL_SOCKET, option, &transfer_timeout, sizeof transfer_timeout);
  const std::string reply = service.answer(receive_message(connection), arrived_at);
  // If this fails, the selector has stopped waiting, and counts that itself.
  send(connection.get(), reply.data(), reply.size(), MSG_NOSIGNAL);
}

}  // namespace

Descriptor bind_selector_socket(const Account& owner) {
  const std::string action = fmt::format("listen on {}", wire::socket_path);
  if (mkdir(wire::socket_folder, 0755) == 0) {
    check_system(chmod(wire::socket_folder, 0755) == 0 &&
                     chown(wire::socket_folder, owner.user_id, owner.group_id) == 0,
                 action);
  } else {
    check_system(errno == EEXIST, action);
  }
  sockaddr_un address{AF_UNIX};
  std::string_view(wire::socket_path).copy(address.sun_path, sizeof address.sun_path - 1);
  const auto* const name = reinterpret_cast<const sockaddr*>(&address);
  const auto make_socket = [&] {
    return Descriptor(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), action);
  };
  if (connect(make_socket().get(), name, sizeof address) == 0)
    throw Error(fmt::format("cannot {}: another daemon listens there", action));

  unlink(wire::socket_path);
  Descriptor listener = make_socket();
  // Anyone may connect, since SlurmUser is not known yet; the peer is checked instead. The mode comes from
  // the umask, because root must not chmod a path in a folder that another account can change.
  const mode_t before = umask(0111);
  const bool is_bound = bind(listener.get(), name, sizeof address) == 0;
  umask(before);
  check_system(is_bound, action);
  return listener;
}

SelectorServer::SelectorServer(const Descriptor& listener, jobs::SelectorService& service) {
  constexpr int backlog = 64;
  check_system(listen(listener.get(), backlog) == 0, fmt::format("listen on {}", wire::socket_path));
  thread_ = std::jthread([&listener, &service](const std::stop_token& stop) {
    constexpr int stop_check_ms = 100;
    FailureLog failures;
    for (pollfd wanted{listener.get(), POLLIN}; !stop.stop_requested();) {
      if (poll(&wanted, 1, stop_check_ms) <= 0) continue;
      failures.attempt([&] {
        serve_connection({accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC), "accept the selector"},
                         service);
      });
      // Without a free descriptor, the connection would be offered again at once.
      if (failures.last()) std::this_thread::sleep_for(std::chrono::milliseconds(stop_check_ms));
    }
  });
}

}  // namespace sadvise::daemon
