#pragma once

#include <array>
#include <cstdio>
#include <string>

#include "models/core/error.hpp"

namespace sadvise::testing {

/// What a shell command prints. Its failure is an Error.
inline std::string output_of(const std::string& command) {
  std::FILE* pipe = popen(command.c_str(), "r");
  std::string output;
  std::array<char, 4096> buffer{};
  while (pipe != nullptr && std::fgets(buffer.data(), buffer.size(), pipe) != nullptr)
    output += buffer.data();
  if (pipe == nullptr || pclose(pipe) != 0) throw Error("failed: " + command + "\n" + output);
  return output;
}

}  // namespace sadvise::testing
