#include "tests/support/shell.hpp"

#include <fmt/core.h>

#include <cstdio>

namespace sadvise::testing {

Finished run_shell(const std::string& command, const std::map<std::string, std::string>& variables) {
  std::string script;
  for (const auto& [name, value] : variables) script += fmt::format("export {}='{}'; ", name, value);
  FILE* pipe = popen((script + command).c_str(), "r");
  if (pipe == nullptr) return {};
  Finished finished;
  for (int letter = 0; (letter = std::fgetc(pipe)) != EOF;) finished.output += static_cast<char>(letter);
  finished.succeeded = pclose(pipe) == 0;
  return finished;
}

std::string output_of(const std::string& command) {
  const Finished finished = run_shell(command);
  if (!finished.succeeded) throw Error("failed: " + command + "\n" + finished.output);
  return finished.output;
}

std::string source_path(const std::string& relative_path) { return SADVISE_SOURCE_DIR "/" + relative_path; }

}  // namespace sadvise::testing
