#include "plugin/select/daemon_socket.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "advisor/protocol/selector_messages.hpp"

namespace sadvise::selector {
namespace {

/// No call on it blocks past the deadline.
class Connection {
 public:
  explicit Connection(Clock::time_point deadline) : deadline_(deadline) {}
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() {
    if (socket_ >= 0) close(socket_);
  }

  bool open() const {
    sockaddr_un address{AF_UNIX};
    std::string_view(protocol::selector::socket_path).copy(address.sun_path, sizeof address.sun_path - 1);
    ucred peer{};
    socklen_t size = sizeof peer;
    struct stat folder {};
    return connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
           getsockopt(socket_, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           (peer.uid == 0 ||
            (stat(protocol::selector::socket_folder, &folder) == 0 && peer.uid == folder.st_uid));
  }

  bool send_all(std::string_view bytes) const {
    while (!bytes.empty() && await(POLLOUT)) {
      const ssize_t count = send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
      if (count < 0 && errno != EAGAIN) return false;
      if (count > 0) bytes.remove_prefix(count);
    }
    return bytes.empty() && shutdown(socket_, SHUT_WR) == 0;
  }

  std::string receive_all() const {
    std::string bytes;
    std::array<char, 8192> block{};
    while (bytes.size() <= protocol::selector::max_message_bytes && await(POLLIN)) {
      const ssize_t count = recv(socket_, block.data(), block.size(), 0);
      if (count == 0) return bytes;
      if (count < 0 && errno != EAGAIN) break;
      if (count > 0) bytes.append(block.data(), count);
    }
    return "";
  }

 private:
  bool await(short event) const {
    for (std::chrono::nanoseconds left; (left = deadline_ - Clock::now()).count() > 0;) {
      constexpr std::int64_t second_ns = 1'000'000'000;
      const timespec timeout{left.count() / second_ns, left.count() % second_ns};
      pollfd wanted{socket_, event};
      if (const int ready = ppoll(&wanted, 1, &timeout, nullptr); ready >= 0 || errno != EINTR)
        return ready > 0;
    }
    return false;
  }

  const Clock::time_point deadline_;
  const int socket_ = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
};

}  // namespace

std::string exchange_with_daemon(std::string_view message, Clock::time_point deadline) {
  const Connection connection(deadline);
  return connection.open() && connection.send_all(message) ? connection.receive_all() : "";
}

}  // namespace sadvise::selector
