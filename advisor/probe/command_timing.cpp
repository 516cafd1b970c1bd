#include "advisor/probe/command_timing.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstring>

#include "advisor/formats/measurements/load_lines.hpp"

namespace sadvise::probe {

bool time_command(char** command) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  const auto begun_at = std::chrono::steady_clock::now();
  pid_t process = 0;
  const int cause = posix_spawnp(&process, command[0], &files, nullptr, command, environ);
  posix_spawn_file_actions_destroy(&files);
  if (cause != 0) {
    fmt::print(stderr, "sadvise-probe: cannot start {}: {}\n", command[0], std::strerror(cause));
    return false;
  }
  int status = 0;
  if (TEMP_FAILURE_RETRY(waitpid(process, &status, 0)) != process || status != 0) return false;
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - begun_at;
  fmt::print("{}{}\n", load_answer_mark, elapsed.count());
  return true;
}

}  // namespace sadvise::probe
