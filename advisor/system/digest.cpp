#include "advisor/system/digest.hpp"

#include <fmt/format.h>
#include <openssl/sha.h>
#include <unistd.h>

#include <array>

#include "advisor/system/descriptor.hpp"

namespace sadvise {

std::string sha256(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::string random_token() {
  std::array<unsigned char, 16> bytes{};
  check_system(getentropy(bytes.data(), bytes.size()) == 0, "draw a random token");
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

}  // namespace sadvise
