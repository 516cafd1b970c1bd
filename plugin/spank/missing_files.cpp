#include "plugin/spank/missing_files.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <string>
#include <string_view>

#include "plugin/spank/helper_process.hpp"
#include "plugin/spank/inherited.hpp"

namespace sadvise::plugin {
namespace {

/// Empty if the task does not have it.
std::string task_variable(spank_t spank, const std::string& name) {
  char** environment = nullptr;
  if (spank_get_item(spank, S_JOB_ENV, &environment) != ESPANK_SUCCESS) return {};
  const std::string start = name + '=';
  for (; environment != nullptr && *environment != nullptr; ++environment) {
    if (std::string_view(*environment).starts_with(start)) return *environment + start.size();
  }
  return {};
}

bool can_load(const std::string& path) {
  struct statvfs mount {};
  return access(path.c_str(), R_OK) == 0 && statvfs(path.c_str(), &mount) == 0 &&
         (mount.f_flag & ST_NOEXEC) == 0;
}

/// A child looks, since a shared file system may hang.
bool can_load_in_time(const std::string& path) {
  constexpr int timeout_ms = 1000;
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return false;
  const pid_t child = fork();
  if (child == 0) _exit(can_load(path) ? static_cast<int>(write(ends[1], "y", 1)) : 0);
  close(ends[1]);
  pollfd answer{ends[0], POLLIN, 0};
  const bool has_answered = child > 0 && poll(&answer, 1, timeout_ms) > 0;
  close(ends[0]);
  if (child > 0) {
    kill(child, SIGKILL);
    // One that is stuck in the kernel may not die at once.
    if (!has_answered) poll(nullptr, 0, 10);
    waitpid(child, nullptr, has_answered ? 0 : WNOHANG);
  }
  return has_answered && (answer.revents & POLLIN) != 0;
}

}  // namespace

void replace_unloadable_preload(spank_t spank) {
  const std::string name(preload_variable);
  const std::string marker = std::string(marker_prefix) + name;
  const std::string path = task_variable(spank, marker);
  const std::string list = task_variable(spank, name);
  if (path.find("/libsadvise-mpi-") == std::string::npos || list.find(path) == std::string::npos ||
      can_load_in_time(path))
    return;

  // Its table is in the same folder.
  spank_unsetenv(spank, "SADVISE_MPI_TABLE");
  const std::string own_name = task_variable(spank, "SADVISE_MPI_INSTALLED_NAME");
  const std::string installed = installed_file("lib/sadvise/plugin/" + own_name);
  std::string rest = without_entry(list, path);
  if (!own_name.empty() && installed.find_first_of(" :$") == std::string::npos && can_load(installed)) {
    rest.append(rest.empty() ? "" : ":").append(installed);
    spank_setenv(spank, marker.c_str(), installed.c_str(), 1);
  }
  rest.empty() ? spank_unsetenv(spank, name.c_str()) : spank_setenv(spank, name.c_str(), rest.c_str(), 1);
}

void copy_unreadable_rules(spank_t spank) {
  const std::string rules = task_variable(spank, "SADVISE_MPI_RULES");
  if (rules.empty()) return;
  const std::string name(rules_variable);
  const std::string path = task_variable(spank, name);
  if (path != task_variable(spank, std::string(marker_prefix) + name) || access(path.c_str(), R_OK) == 0)
    return;

  // It stays open in the task. The path names this process, so that it also serves a wrapper's children.
  const int copy = memfd_create("sadvise.rules", 0);
  if (write(copy, rules.data(), rules.size()) != std::ssize(rules)) return;
  const std::string copy_path = "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(copy);
  spank_setenv(spank, name.c_str(), copy_path.c_str(), 1);
  spank_setenv(spank, (std::string(marker_prefix) + name).c_str(), copy_path.c_str(), 1);
}

}  // namespace sadvise::plugin
