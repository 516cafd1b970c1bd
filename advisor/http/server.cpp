#include "advisor/http/server.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <microhttpd.h>
#include <netinet/in.h>
#include <poll.h>
#include <unistd.h>

#include <cstdlib>
#include <memory>
#include <utility>

#include "advisor/http/signature.hpp"
#include "advisor/protocol/progress.hpp"
#include "models/core/error.hpp"
#include "models/core/progress.hpp"

namespace sadvise::http {
namespace {

constexpr std::size_t max_user_body_bytes = std::size_t{1} << 20U;
constexpr std::size_t max_admin_body_bytes = std::size_t{256} << 20U;
constexpr unsigned max_connections = 900;
constexpr unsigned max_connections_per_host = 300;
/// Its name in libmicrohttpd differs by release.
constexpr unsigned status_too_large = 413;
constexpr unsigned idle_timeout_seconds = 10;
constexpr std::chrono::seconds request_time{5};
/// For an admin's request, and for any reply, which may be large.
constexpr std::chrono::seconds long_transfer_time{120};

/// A request whose credential is good, while its body arrives.
struct PendingRequest {
  Signed credential;
  protocol::Caller caller;
  std::string nonce;
  std::size_t body_bytes = 0;
  std::string body;
};

std::string header(MHD_Connection* connection, const char* name) {
  const char* const value = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
  return value == nullptr ? "" : value;
}

int socket_of(MHD_Connection* connection) {
  return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

/// The reply is signed for the caller of `pending`. If that is null the caller is unknown, and the reply is
/// unsigned.
MHD_Result reply(MHD_Connection* connection, const PendingRequest* pending, unsigned status, std::string body,
                 const char* type = "application/json") {
  const std::unique_ptr<MHD_Response, decltype(&MHD_destroy_response)> response(
      MHD_create_response_from_buffer(body.size(), body.data(), MHD_RESPMEM_MUST_COPY), MHD_destroy_response);
  if (!response) return MHD_NO;
  MHD_add_response_header(response.get(), "Content-Type", type);
  MHD_add_response_header(response.get(), "Connection", "close");
  if (pending != nullptr) {
    const std::string credential =
        sign(reply_statement(status, pending->nonce, body), pending->caller.user_id);
    MHD_add_response_header(response.get(), credential_header, credential.c_str());
  }
  return MHD_queue_response(connection, status, response.get());
}

MHD_Result refuse(MHD_Connection* connection, const PendingRequest* pending, unsigned status,
                  const std::string& cause) {
  return reply(connection, pending, status, protocol::encode(protocol::Failure{cause}));
}

MHD_Result refuse_unsigned(MHD_Connection* connection, Service& service, const std::string& cause) {
  service.count_unsigned_request();
  return refuse(connection, nullptr, MHD_HTTP_UNAUTHORIZED, cause);
}

MHD_Result show_metrics(MHD_Connection* connection, Service& service) {
  std::optional<std::string> page = service.metrics();
  if (!page) return refuse(connection, nullptr, MHD_HTTP_NOT_FOUND, "the site has turned metrics off");
  return reply(connection, nullptr, MHD_HTTP_OK, std::move(*page), "text/plain; version=0.0.4");
}

/// Accepts or refuses a request by its headers alone, so that no body is read from an unauthenticated caller.
MHD_Result admit(MHD_Connection* connection, std::string_view method, const std::string& path,
                 Server::Shared& shared, void*& state) {
  if (method == "GET" && path == "/metrics") return show_metrics(connection, shared.service);
  auto pending = std::make_unique<PendingRequest>();
  try {
    const std::string credential = header(connection, credential_header);
    if (credential.empty()) throw Error("the request is not signed");
    pending->credential = verify(credential);
  } catch (const Error& error) {
    return refuse_unsigned(connection, shared.service, error.what());
  }
  pending->caller = shared.service.identify(pending->credential.signer, path);
  if (pending->caller.is_admin) shared.deadlines.set_timeout(socket_of(connection), long_transfer_time);
  pending->nonce = header(connection, nonce_header);
  pending->body_bytes = std::strtoull(header(connection, "Content-Length").c_str(), nullptr, 10);

  if (method != "POST")
    return refuse(connection, pending.get(), MHD_HTTP_METHOD_NOT_ALLOWED, "requests use POST");
  const std::size_t limit = pending->caller.is_admin ? max_admin_body_bytes : max_user_body_bytes;
  if (pending->body_bytes > limit) {
    return refuse(connection, pending.get(), status_too_large,
                  fmt::format("the request is over the limit of {} MiB", limit >> 20U));
  }
  state = pending.release();
  return MHD_YES;
}

bool has_hung_up(MHD_Connection* connection) {
  pollfd socket{socket_of(connection), POLLRDHUP, 0};
  return poll(&socket, 1, 0) > 0;
}

unsigned status_of(Fault fault) {
  switch (fault) {
    case Fault::bad_input:
      return MHD_HTTP_BAD_REQUEST;
    case Fault::not_found:
      return MHD_HTTP_NOT_FOUND;
    case Fault::forbidden:
      return MHD_HTTP_FORBIDDEN;
    default:
      return MHD_HTTP_SERVICE_UNAVAILABLE;
  }
}

/// Returns the reply's body.
std::string run_request(MHD_Connection* connection, const std::string& path, const PendingRequest& pending,
                        Server::Shared& shared) {
  const std::uint32_t user_id = pending.caller.user_id;
  if (path == protocol::GetProgress::path) {
    const auto asked = protocol::decode<protocol::GetProgress>(pending.body);
    return protocol::encode(protocol::Progress{shared.requests.share_done(user_id, asked.nonce)});
  }
  const auto request = shared.requests.add(user_id, pending.nonce);
  const bool may_end_early = shared.service.only_reads(path);
  const ProgressObserver observer([&](double share) {
    request->share = share;
    if (!may_end_early) return;
    shared.requests.check_open();
    if (has_hung_up(connection)) throw Error("the caller has left");
  });
  return shared.service.answer(path, pending.body, pending.caller);
}

MHD_Result answer(MHD_Connection* connection, const std::string& path, PendingRequest& pending,
                  Server::Shared& shared) {
  if (pending.credential.statement != request_statement(path, pending.nonce, pending.body)) {
    return refuse_unsigned(connection, shared.service, "the request does not match its signature");
  }
  pending.caller.is_waiting = !has_hung_up(connection);
  try {
    return reply(connection, &pending, MHD_HTTP_OK, run_request(connection, path, pending, shared));
  } catch (const Error& error) {
    return refuse(connection, &pending, status_of(error.fault()), error.what());
  } catch (const std::exception& error) {
    return refuse(connection, &pending, MHD_HTTP_INTERNAL_SERVER_ERROR, error.what());
  }
}

/// Called once for the headers, once for each piece of the body, and once more at its end.
MHD_Result on_request(void* server, MHD_Connection* connection, const char* path, const char* method,
                      const char*, const char* piece, std::size_t* piece_bytes, void** state) noexcept {
  try {
    Server::Shared& shared = *static_cast<Server::Shared*>(server);
    if (*state == nullptr) return admit(connection, method, path, shared, *state);
    PendingRequest& pending = *static_cast<PendingRequest*>(*state);
    if (*piece_bytes == 0) {
      shared.deadlines.release(socket_of(connection));
      const MHD_Result result = answer(connection, path, pending, shared);
      shared.deadlines.set_timeout(socket_of(connection), long_transfer_time);
      return result;
    }
    pending.body.append(piece, std::exchange(*piece_bytes, 0));
    return pending.body.size() <= pending.body_bytes ? MHD_YES
                                                     : MHD_NO;  // a chunked body has no length to trust
  } catch (const std::exception&) {
    return MHD_NO;  // not even a refusal could be signed, so the connection is dropped
  }
}

void on_connection(void* server, MHD_Connection* connection, void**,
                   MHD_ConnectionNotificationCode event) noexcept {
  ConnectionDeadlines& deadlines = static_cast<Server::Shared*>(server)->deadlines;
  event == MHD_CONNECTION_NOTIFY_STARTED ? deadlines.set_timeout(socket_of(connection), request_time)
                                         : deadlines.release(socket_of(connection));
}

void on_completed(void*, MHD_Connection*, void** state, MHD_RequestTerminationCode) noexcept {
  delete static_cast<PendingRequest*>(std::exchange(*state, nullptr));
}

/// The HTTP library closes the descriptor that it is given.
int listening_copy_of(const Descriptor& port) {
  check_system(listen(port.get(), SOMAXCONN) == 0, "listen on the daemon's port");
  return fcntl(port.get(), F_DUPFD_CLOEXEC, 0);
}

}  // namespace

Descriptor bind_port(const std::string& host, std::uint16_t port) {
  const std::string action = fmt::format("listen on port {}", port);
  const bool is_ipv6 = host.starts_with('[');
  const bool is_loopback = host == "localhost" || host.starts_with("127.") || host == "[::1]";
  Descriptor listener(socket(is_ipv6 ? AF_INET6 : AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0),
                      action);
  const int yes = 1;
  setsockopt(listener.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  const auto bind_to = [&](const auto& address) {
    check_system(bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0,
                 action);
  };
  if (is_ipv6) {
    bind_to(sockaddr_in6{AF_INET6, htons(port), 0, is_loopback ? in6addr_loopback : in6addr_any});
  } else {
    bind_to(sockaddr_in{AF_INET, htons(port), {htonl(is_loopback ? INADDR_LOOPBACK : INADDR_ANY)}});
  }
  return listener;
}

// With a thread for each connection, a long import cannot delay a job's request.
Server::Server(const Descriptor& listener, Service& service)
    : shared_{service},
      daemon_(MHD_start_daemon(MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0,
                               nullptr, nullptr, on_request, &shared_,                        //
                               MHD_OPTION_LISTEN_SOCKET, listening_copy_of(listener),         //
                               MHD_OPTION_CONNECTION_LIMIT, max_connections,                  //
                               MHD_OPTION_PER_IP_CONNECTION_LIMIT, max_connections_per_host,  //
                               MHD_OPTION_NOTIFY_CONNECTION, on_connection, &shared_,         //
                               MHD_OPTION_CONNECTION_TIMEOUT, idle_timeout_seconds,           //
                               MHD_OPTION_NOTIFY_COMPLETED, on_completed, nullptr, MHD_OPTION_END)) {
  check_system(daemon_ != nullptr, "start the HTTP server");
}

Server::~Server() { MHD_stop_daemon(daemon_); }

}  // namespace sadvise::http
