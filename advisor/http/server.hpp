#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "advisor/protocol/codec.hpp"
#include "advisor/system/descriptor.hpp"

struct MHD_Daemon;

namespace sadvise::http {

/// Listens on every address, unless `host` is a loopback one. A port that is taken is an Error.
Descriptor listen_on(const std::string& host, std::uint16_t port);

/// Serves signed requests until it is destroyed, each connection on a thread of its own.
class Server {
 public:
  /// Returns the reply's body. An Error becomes a failure with its message.
  using Handler =
      std::function<std::string(const std::string& path, const std::string& body, const protocol::Caller&)>;

  /// Root and the server's own account are the admins.
  Server(const Descriptor& listener, Handler handler);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

 private:
  Handler handler_;
  MHD_Daemon* daemon_;
};

}  // namespace sadvise::http
