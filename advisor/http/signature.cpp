#include "advisor/http/signature.hpp"

#include <fmt/core.h>
#include <munge.h>

#include <cstdlib>
#include <memory>

#include "advisor/system/digest.hpp"
#include "models/core/error.hpp"

namespace sadvise::http {
namespace {

using Allocated = std::unique_ptr<void, void (*)(void*)>;

}  // namespace

std::string request_statement(std::string_view path, std::string_view nonce, std::string_view body) {
  return fmt::format("sadvise/1 request POST {} {} {}", path, nonce, sha256(body));
}

std::string reply_statement(long status, std::string_view nonce, std::string_view body) {
  return fmt::format("sadvise/1 reply {} {} {}", status, nonce, sha256(body));
}

std::string sign(const std::string& statement, std::uint32_t reader) {
  const std::unique_ptr<munge_ctx, decltype(&munge_ctx_destroy)> context(munge_ctx_create(),
                                                                         munge_ctx_destroy);
  char* credential = nullptr;
  munge_err_t result =
      context ? munge_ctx_set(context.get(), MUNGE_OPT_UID_RESTRICTION, reader) : EMUNGE_NO_MEMORY;
  if (result == EMUNGE_SUCCESS) {
    result = munge_encode(&credential, context.get(), statement.data(), static_cast<int>(statement.size()));
  }
  const Allocated owner(credential, std::free);
  if (result != EMUNGE_SUCCESS) {
    throw Error(fmt::format("cannot sign with MUNGE: {}", munge_strerror(result)), Fault::unavailable);
  }
  return credential;
}

Signed verify(const std::string& credential) {
  void* payload = nullptr;
  int size = 0;
  uid_t signer = 0;
  // An expired or replayed credential still gives its payload, so only the result counts.
  const munge_err_t result = munge_decode(credential.c_str(), nullptr, &payload, &size, &signer, nullptr);
  const Allocated owner(payload, std::free);
  if (result != EMUNGE_SUCCESS) {
    throw Error(fmt::format("MUNGE refuses the credential: {}", munge_strerror(result)), Fault::forbidden);
  }
  return {signer, payload == nullptr ? "" : std::string(static_cast<const char*>(payload), size)};
}

}  // namespace sadvise::http
