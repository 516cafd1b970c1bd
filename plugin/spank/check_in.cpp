#include "plugin/spank/check_in.hpp"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <map>
#include <memory>
#include <thread>
#include <utility>

#include "plugin/spank/helper_process.hpp"
#include "plugin/spank/spank.hpp"

namespace sadvise::plugin {
namespace {

using namespace std::chrono_literals;

/// Time for one lost packet. It is what a step loses behind a firewall that drops the connections.
constexpr Clock::duration connect_timeout = 1500ms;
/// From one node's arrival to the next. It is what a step loses if a node has no plugin.
constexpr Clock::duration next_node_timeout = 2s;
constexpr Clock::duration srun_timeout = 30s;
/// A node that srun has counted must not give up before srun has decided.
constexpr Clock::duration answer_timeout = 2 * srun_timeout;
constexpr std::string_view all_are_here = "yes";

/// Never blocks, and is not inherited.
class Socket {
 public:
  static constexpr int flags = SOCK_CLOEXEC | SOCK_NONBLOCK;

  explicit Socket(int descriptor) : descriptor_(descriptor) {}
  Socket(Socket&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  ~Socket() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  int get() const { return descriptor_; }

  bool await(short event, Clock::time_point deadline) const {
    for (pollfd entry{descriptor_, event, 0};;) {
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
      const int ready = left > 0ms ? poll(&entry, 1, static_cast<int>(left.count())) : 0;
      if (ready >= 0 || errno != EINTR) return ready > 0;
    }
  }

  /// Messages are a few bytes, so they travel whole.
  bool send_message(std::string_view text) const {
    return send(descriptor_, text.data(), text.size(), MSG_NOSIGNAL) == std::ssize(text);
  }
  std::string receive_message() const {
    std::array<char, 64> text{};
    const ssize_t size = recv(descriptor_, text.data(), text.size(), 0);
    return {text.data(), size < 0 ? 0 : static_cast<std::size_t>(size)};
  }

 private:
  int descriptor_;
};

/// For IPv4 and, where the host has it, IPv6.
Socket any_address_socket() {
  const int both = socket(AF_INET6, SOCK_STREAM | Socket::flags, 0);
  const int off = 0;
  if (both >= 0) setsockopt(both, IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof off);
  return Socket(both >= 0 ? both : socket(AF_INET, SOCK_STREAM | Socket::flags, 0));
}

std::string greeting(std::uint64_t token) { return std::to_string(token) + ' '; }

void answer_nodes(const Socket& listener, std::uint32_t node_count, std::uint64_t token) {
  const std::string expected = greeting(token);
  const Clock::time_point give_up = Clock::now() + srun_timeout;
  std::map<unsigned long, Socket> nodes;
  for (Clock::time_point deadline = give_up; nodes.size() < node_count && listener.await(POLLIN, deadline);) {
    Socket caller(accept4(listener.get(), nullptr, nullptr, Socket::flags));
    if (caller.get() < 0 && errno != EAGAIN && errno != ECONNABORTED) break;
    const std::string message = caller.receive_message();
    if (!message.starts_with(expected)) continue;
    const unsigned long node = std::strtoul(&message[expected.size()], nullptr, 10);
    if (node < node_count) nodes.try_emplace(node, std::move(caller));
    deadline = std::min(give_up, Clock::now() + next_node_timeout);
  }
  if (nodes.size() == node_count) {
    for (const auto& [node, connection] : nodes) connection.send_message(all_are_here);
  } else {
    slurm_verbose("sadvise: SLURM_NODEID keeps Slurm's order: %zu of %u nodes checked in", nodes.size(),
                  node_count);
  }
}

}  // namespace

std::optional<std::uint16_t> await_nodes(std::uint32_t node_count, std::uint64_t token) {
  // srun itself needs a descriptor or two for each node.
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0 || files.rlim_cur < rlim_t{3} * node_count + 256)
    return std::nullopt;

  Socket listener = any_address_socket();
  // A connection is accepted once its message has come, so that a silent one holds up no other.
  const int seconds = static_cast<int>(srun_timeout / 1s);
  sockaddr_in6 address{};  // the port is at the same place in an IPv4 address
  socklen_t size = sizeof address;
  if (setsockopt(listener.get(), IPPROTO_TCP, TCP_DEFER_ACCEPT, &seconds, sizeof seconds) != 0 ||
      listen(listener.get(), SOMAXCONN) != 0 ||
      getsockname(listener.get(), reinterpret_cast<sockaddr*>(&address), &size) != 0) {
    return std::nullopt;
  }
  std::thread([listener = std::move(listener), node_count, token] {
    try {
      answer_nodes(listener, node_count, token);
    } catch (const std::exception&) {
      slurm_debug("sadvise: gave up on the nodes' numbers after an internal error");
    }
  }).detach();
  return ntohs(address.sin6_port);
}

bool check_in(const std::string& address, std::uint16_t port, std::uint64_t token, std::uint32_t node) {
  const addrinfo numeric{.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(address.c_str(), std::to_string(port).c_str(), &numeric, &found) != 0) return false;
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> target(found, freeaddrinfo);

  const Socket srun(socket(target->ai_family, SOCK_STREAM | Socket::flags, 0));
  return (connect(srun.get(), target->ai_addr, target->ai_addrlen) == 0 || errno == EINPROGRESS) &&
         srun.await(POLLOUT, Clock::now() + connect_timeout) &&
         srun.send_message(greeting(token) + std::to_string(node)) &&
         srun.await(POLLIN, Clock::now() + answer_timeout) && srun.receive_message() == all_are_here;
}

}  // namespace sadvise::plugin
