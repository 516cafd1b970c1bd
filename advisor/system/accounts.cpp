#include "advisor/system/accounts.hpp"

#include <fmt/core.h>
#include <pwd.h>

#include <array>

#include "models/core/error.hpp"

namespace sadvise {
namespace {

struct Entry {
  passwd fields{};
  std::array<char, 16384> strings{};
  passwd* found = nullptr;
};

}  // namespace

Account find_account(const std::string& name) {
  Entry entry;
  getpwnam_r(name.c_str(), &entry.fields, entry.strings.data(), entry.strings.size(), &entry.found);
  if (entry.found == nullptr) {
    throw Error(fmt::format("there is no account '{}'; create it, or set `user` in the configuration", name));
  }
  return {name, entry.found->pw_uid, entry.found->pw_gid};
}

std::string user_name(uid_t user_id) {
  Entry entry;
  getpwuid_r(user_id, &entry.fields, entry.strings.data(), entry.strings.size(), &entry.found);
  return entry.found == nullptr ? std::to_string(user_id) : entry.found->pw_name;
}

}  // namespace sadvise
