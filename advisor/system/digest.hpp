#pragma once

#include <string>
#include <string_view>

namespace sadvise {

/// SHA-256 as 64 hexadecimal digits.
std::string sha256(std::string_view bytes);

/// 128 random bits as 32 hexadecimal digits.
std::string random_token();

}  // namespace sadvise
