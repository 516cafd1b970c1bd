#pragma once

#include <map>
#include <string>

#include "models/core/error.hpp"

namespace sadvise::testing {

struct Finished {
  bool succeeded = false;
  std::string output;
};

/// Runs a shell command with further environment variables, and keeps its standard output.
Finished run_shell(const std::string& command, const std::map<std::string, std::string>& variables = {});

/// What a shell command prints. Its failure is an Error.
std::string output_of(const std::string& command);

/// A path in the checkout.
std::string source_path(const std::string& relative_path);

}  // namespace sadvise::testing
