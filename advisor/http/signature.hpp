#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// A MUNGE credential proves who made it, and nothing about the message that it comes with. So its payload
// states the message: the direction, the path or status, a nonce that ties a reply to its request, and the
// body's digest.

namespace sadvise::http {

inline constexpr const char* credential_header = "Sadvise-Credential";
inline constexpr const char* nonce_header = "Sadvise-Nonce";

std::string request_statement(std::string_view path, std::string_view nonce, std::string_view body);
std::string reply_statement(long status, std::string_view nonce, std::string_view body);

/// Only `reader` can decode the credential, so an impostor on the port gains nothing by receiving it.
std::string sign(const std::string& statement, std::uint32_t reader);

struct Signed {
  std::uint32_t signer = 0;
  std::string statement;
};

/// A credential that is forged, expired, replayed or meant for another is an Error.
Signed verify(const std::string& credential);

}  // namespace sadvise::http
