#include "advisor/http/signature.hpp"

#include <fmt/core.h>
#include <munge.h>

#include <cstdlib>
#include <memory>

#include "advisor/system/digest.hpp"
#include "advisor/system/slurm_conf.hpp"
#include "models/core/error.hpp"

namespace sadvise::http {
namespace {

using Allocated = std::unique_ptr<void, void (*)(void*)>;
using MungeContext = std::unique_ptr<munge_ctx, decltype(&munge_ctx_destroy)>;

/// For the munged that Slurm uses, since that one has the same key on every host.
MungeContext munge_context() {
  static const std::optional<std::string> socket =
      munge_socket_in(slurm_setting(slurm_conf_path(), "AuthInfo").value_or(""));
  MungeContext context(munge_ctx_create(), munge_ctx_destroy);
  if (!context ||
      (socket && munge_ctx_set(context.get(), MUNGE_OPT_SOCKET, socket->c_str()) != EMUNGE_SUCCESS))
    throw Error("cannot use MUNGE: there is no memory", Fault::unavailable);
  return context;
}

/// MUNGE's longer message names the socket that does not answer.
std::string cause_of(munge_err_t result, const MungeContext& context) {
  const char* const details = result == EMUNGE_SOCKET ? munge_ctx_strerror(context.get()) : nullptr;
  return details == nullptr ? munge_strerror(result) : fmt::format("{}: {}", munge_strerror(result), details);
}

}  // namespace

std::string request_statement(std::string_view path, std::string_view nonce, std::string_view body) {
  return fmt::format("sadvise/1 request POST {} {} {}", path, nonce, sha256(body));
}

std::string reply_statement(long status, std::string_view nonce, std::string_view body) {
  return fmt::format("sadvise/1 reply {} {} {}", status, nonce, sha256(body));
}

std::string sign(const std::string& statement, std::uint32_t reader) {
  const MungeContext context = munge_context();
  char* credential = nullptr;
  munge_err_t result = munge_ctx_set(context.get(), MUNGE_OPT_UID_RESTRICTION, reader);
  if (result == EMUNGE_SUCCESS) {
    result = munge_encode(&credential, context.get(), statement.data(), static_cast<int>(statement.size()));
  }
  const Allocated owner(credential, std::free);
  if (result != EMUNGE_SUCCESS) {
    throw Error(fmt::format("cannot sign with MUNGE: {}", cause_of(result, context)), Fault::unavailable);
  }
  return credential;
}

Signed verify(const std::string& credential) {
  const MungeContext context = munge_context();
  void* payload = nullptr;
  int size = 0;
  uid_t signer = 0;
  // An expired or replayed credential still gives its payload, so only the result counts.
  const munge_err_t result =
      munge_decode(credential.c_str(), context.get(), &payload, &size, &signer, nullptr);
  const Allocated owner(payload, std::free);
  if (result != EMUNGE_SUCCESS) {
    throw Error(fmt::format("MUNGE refuses the credential: {}", cause_of(result, context)), Fault::forbidden);
  }
  return {signer, payload == nullptr ? "" : std::string(static_cast<const char*>(payload), size)};
}

}  // namespace sadvise::http
