#pragma once

#include <string>

#include "models/core/error.hpp"

namespace sadvise {

/// The name of a rules file in the hints directory. Anything but a SHA-256 is an Error, so it is never a
/// path.
inline std::string rules_file_name(const std::string& digest) {
  if (digest.size() != 64 || digest.find_first_not_of("0123456789abcdef") != std::string::npos) {
    throw Error("cannot name the rules file: that is not a digest");
  }
  return digest + ".rules";
}

}  // namespace sadvise
