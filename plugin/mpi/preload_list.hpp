#pragma once

#include <cstdlib>
#include <cstring>

namespace sadvise::preload {

/// Takes a library out of $LD_PRELOAD with one separator, so that a list to which it was appended is as
/// before. Only for a process that has no other thread yet.
inline void remove_from_preload_list(const char* path) {
  constexpr const char* variable = "LD_PRELOAD";
  const char* const present = std::getenv(variable);
  char* const list = present != nullptr ? strdup(present) : nullptr;
  if (char* const entry = list != nullptr ? std::strstr(list, path) : nullptr) {
    const char* rest = entry + std::strlen(path);
    if (entry == list && *rest != '\0') ++rest;
    std::memmove(entry == list ? entry : entry - 1, rest, std::strlen(rest) + 1);
    *list == '\0' ? unsetenv(variable) : setenv(variable, list, 1);
  }
  std::free(list);
}

}  // namespace sadvise::preload
