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

/// The preload's name in the packages. A program whose library lacks MPI 4's large-count functions gets a
/// preload that lacks them too.
constexpr const char* installed_preload_name(bool is_mpi3) {
  return is_mpi3 ? "libsadvise-mpi3.so" : "libsadvise-mpi.so";
}

}  // namespace sadvise
