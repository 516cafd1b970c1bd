#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "advisor/http/connection_deadlines.hpp"
#include "advisor/http/running_requests.hpp"
#include "advisor/protocol/codec.hpp"
#include "advisor/system/descriptor.hpp"

struct MHD_Daemon;

namespace sadvise::http {

/// Takes the port on every address, unless `host` is a loopback one. Connections are refused until a Server
/// has it. A port on which another program listens is an Error.
Descriptor bind_port(const std::string& host, std::uint16_t port);

/// What the server serves. Any thread may call these.
class Service {
 public:
  virtual ~Service() = default;

  /// Who a request's signer is, before its body is read.
  virtual protocol::Caller identify(std::uint32_t user_id, const std::string& path) = 0;

  /// Returns the reply's body. An Error becomes a failure with its message.
  virtual std::string answer(const std::string& path, const std::string& body,
                             const protocol::Caller& caller) = 0;

  /// Whether the request changes nothing. It then ends at its next report of progress, once its caller has
  /// left or the server is closed. Any other goes on, so that no change stays half done.
  virtual bool only_reads(const std::string& /*path*/) { return false; }

  /// The one page that needs no signature, since Prometheus has none. Nothing if the site has turned it off.
  virtual std::optional<std::string> metrics() = 0;

  virtual void count_unsigned_request() = 0;
};

/// Serves signed requests until it is destroyed, each connection on a thread of its own.
class Server {
 public:
  Server(const Descriptor& listener, Service& service);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  /// Refuses all further requests, and waits for those under way. Returns whether they all ended in time. If
  /// not, the destructor waits for them.
  bool close(std::chrono::milliseconds patience) { return shared_.requests.close(patience); }

  /// What the callbacks of libmicrohttpd are given.
  struct Shared {
    Service& service;
    ConnectionDeadlines deadlines;
    RunningRequests requests;
  };

 private:
  Shared shared_;
  MHD_Daemon* daemon_;
};

}  // namespace sadvise::http
