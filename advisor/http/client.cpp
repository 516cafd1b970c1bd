#include "advisor/http/client.hpp"

#include <curl/curl.h>
#include <fmt/core.h>
#include <strings.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "advisor/http/signature.hpp"
#include "advisor/protocol/progress.hpp"
#include "advisor/system/digest.hpp"
#include "models/core/error.hpp"
#include "models/core/progress.hpp"

namespace sadvise::http {
namespace {

struct Response {
  std::size_t max_bytes = 0;
  long status = 0;
  std::string credential;
  std::string body;
};

std::size_t append_body(char* data, std::size_t, std::size_t size, void* target) noexcept {
  Response& response = *static_cast<Response*>(target);
  if (response.body.size() + size > response.max_bytes) return 0;
  response.body.append(data, size);
  return size;
}

std::size_t keep_credential(char* data, std::size_t, std::size_t size, void* target) noexcept {
  std::string_view line(data, size);
  const std::size_t colon = line.find(':');
  if (colon != std::string_view(credential_header).size() || strncasecmp(data, credential_header, colon) != 0)
    return size;
  line.remove_prefix(std::min(size, line.find_first_not_of(" \t", colon + 1)));
  static_cast<Response*>(target)->credential = line.substr(0, line.find_first_of(" \t\r\n"));
  return size;
}

/// Called at least once a second while a reply is awaited. Returns whether to wait on.
using KeepWaiting = std::function<bool()>;

int call_keep_waiting(void* keep_waiting, curl_off_t, curl_off_t, curl_off_t, curl_off_t) noexcept {
  return (*static_cast<const KeepWaiting*>(keep_waiting))() ? 0 : 1;
}

std::string cause_of(CURLcode result, const Limits& limits) {
  switch (result) {
    case CURLE_WRITE_ERROR:
      return fmt::format("the reply is over {} bytes", limits.reply_bytes);
    case CURLE_ABORTED_BY_CALLBACK:
      return fmt::format("it has made no progress for {} s", limits.time.count() / 1000);
    case CURLE_GOT_NOTHING:
      return "it closed the connection without an answer, as when it is stopped";
    default:
      return curl_easy_strerror(result);
  }
}

/// `keep_waiting`, if there is one, takes the place of the limit on time.
Response post(const std::string& url, const std::string& credential, const std::string& nonce,
              const std::string& body, const Limits& limits, const KeepWaiting& keep_waiting) {
  constexpr std::chrono::milliseconds max_connect_time{5000};
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> owner(curl_easy_init(), curl_easy_cleanup);
  CURL* const curl = owner.get();
  if (curl == nullptr) throw Error("libcurl does not start");

  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(nullptr, curl_slist_free_all);
  for (const std::string& header :
       {fmt::format("{}: {}", credential_header, credential), fmt::format("{}: {}", nonce_header, nonce),
        std::string("Content-Type: application/json")}) {
    headers.reset(curl_slist_append(headers.release(), header.c_str()));
  }
  Response response{limits.reply_bytes};
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROXY, "");
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  if (keep_waiting) {
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, call_keep_waiting);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &keep_waiting);
  } else {
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, static_cast<long>(limits.time.count()));
  }
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS,
                   static_cast<long>(std::min(limits.time, max_connect_time).count()));
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body.data());
  curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, append_body);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &response);
  curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, keep_credential);
  curl_easy_setopt(curl, CURLOPT_HEADERDATA, &response);

  const CURLcode result = curl_easy_perform(curl);
  if (result != CURLE_OK) throw Error(cause_of(result, limits));
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &response.status);
  return response;
}

Response ask(const Daemon& daemon, const Limits& limits, const std::string& path, const std::string& body,
             const std::string& nonce, const KeepWaiting& keep_waiting = {}) {
  Response response =
      post(fmt::format("http://{}:{}{}", daemon.host, daemon.port, path),
           sign(request_statement(path, nonce, body), daemon.user_id), nonce, body, limits, keep_waiting);
  if (response.credential.empty()) {
    throw Error(
        fmt::format("the reply (HTTP {}) is not signed; do both sides have the same `user` and MUNGE key?",
                    response.status));
  }
  const Signed reply = verify(response.credential);
  if (reply.signer != daemon.user_id) {
    throw Error(fmt::format("the reply is signed by uid {}, and not by the daemon's {}", reply.signer,
                            daemon.user_id));
  }
  if (reply.statement != reply_statement(response.status, nonce, response.body)) {
    throw Error("the reply does not match its signature");
  }
  return response;
}

/// Nothing if the daemon does not say, as an older release does not.
std::optional<double> share_done(const Daemon& daemon, const std::string& nonce) {
  constexpr Limits limits{std::chrono::seconds(2), 4096};
  try {
    const Response response = ask(daemon, limits, protocol::GetProgress::path,
                                  protocol::encode(protocol::GetProgress{nonce}), random_token());
    return protocol::decode<protocol::Progress>(response.body).share;
  } catch (const Error&) {
    return std::nullopt;
  }
}

KeepWaiting while_it_advances(const Daemon& daemon, const Limits& limits, const std::string& nonce) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds least_gap{900};
  return [=, last_share = 0.0, asked_at = Clock::now(), advanced_at = Clock::now()]() mutable {
    if (Clock::now() - asked_at < least_gap) return true;
    if (const std::optional<double> share = share_done(daemon, nonce)) {
      if (std::exchange(last_share, *share) != *share) advanced_at = Clock::now();
      ProgressObserver::report(*share, 1);
    }
    asked_at = Clock::now();
    return asked_at - advanced_at < limits.time;
  };
}

}  // namespace

protocol::Transport connect_to(const Daemon& daemon, const Limits& limits) {
  return [=](const std::string& path, const std::string& body) {
    Response response;
    try {
      const std::string nonce = random_token();
      response = ask(daemon, limits, path, body, nonce,
                     ProgressObserver::exists() ? while_it_advances(daemon, limits, nonce) : KeepWaiting{});
    } catch (const Error& error) {
      throw Error(fmt::format("cannot ask sadvised at {}:{}: {}", daemon.host, daemon.port, error.what()),
                  Fault::unavailable);
    }
    if (response.status != 200) throw Error(protocol::decode<protocol::Failure>(response.body).error);
    return std::move(response.body);
  };
}

}  // namespace sadvise::http
