#include "plugin/spank/rules_copy.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <string>
#include <string_view>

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

}  // namespace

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
