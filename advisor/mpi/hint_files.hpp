#pragma once

#include <string>

#include "models/core/error.hpp"

namespace sadvise {

/// What the hints directory holds.
enum class HintFile { rules, call_table, preload };

/// A file's name in the hints directory. Anything but a SHA-256 is an Error, so it is never a path.
inline std::string hint_file_name(HintFile kind, const std::string& digest) {
  if (digest.size() != 64 || digest.find_first_not_of("0123456789abcdef") != std::string::npos) {
    throw Error("cannot name a file in the hints directory: that is not a digest");
  }
  if (kind == HintFile::preload) return "libsadvise-mpi-" + digest + ".so";
  return digest + (kind == HintFile::rules ? ".rules" : ".calls");
}

}  // namespace sadvise
