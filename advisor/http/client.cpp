#include "advisor/http/client.hpp"

#include <curl/curl.h>
#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "advisor/http/signature.hpp"
#include "advisor/system/digest.hpp"
#include "models/core/error.hpp"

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

Response post(const std::string& url, const std::string& credential, const std::string& nonce,
              const std::string& body, const Limits& limits) {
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
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, static_cast<long>(limits.time.count()));
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS,
                   static_cast<long>(std::min(limits.time, max_connect_time).count()));
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body.data());
  curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, append_body);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &response);

  const CURLcode result = curl_easy_perform(curl);
  if (result == CURLE_WRITE_ERROR) throw Error(fmt::format("the reply is over {} bytes", limits.reply_bytes));
  if (result != CURLE_OK) throw Error(curl_easy_strerror(result));
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &response.status);
  curl_header* header = nullptr;
  if (curl_easy_header(curl, credential_header, 0, CURLH_HEADER, -1, &header) == CURLHE_OK) {
    response.credential = header->value;
  }
  return response;
}

Response ask(const Daemon& daemon, const Limits& limits, const std::string& path, const std::string& body) {
  const std::string nonce = random_token();
  Response response = post(fmt::format("http://{}:{}{}", daemon.host, daemon.port, path),
                           sign(request_statement(path, nonce, body), daemon.user_id), nonce, body, limits);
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

}  // namespace

protocol::Transport connect_to(const Daemon& daemon, const Limits& limits) {
  return [=](const std::string& path, const std::string& body) {
    Response response;
    try {
      response = ask(daemon, limits, path, body);
    } catch (const Error& error) {
      throw Error(fmt::format("cannot ask sadvised at {}:{}: {}", daemon.host, daemon.port, error.what()),
                  Fault::unavailable);
    }
    if (response.status != 200) throw Error(protocol::decode<protocol::Failure>(response.body).error);
    return std::move(response.body);
  };
}

}  // namespace sadvise::http
