#include "advisor/system/accounts.hpp"

#include <fmt/core.h>
#include <grp.h>
#include <pwd.h>

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "models/core/error.hpp"

namespace sadvise {
namespace {

struct Entry {
  passwd fields{};
  std::array<char, 16384> strings{};
  passwd* found = nullptr;
};

std::optional<gid_t> find_group(const std::string& name) {
  std::vector<char> members(std::size_t{1} << 20U);
  group fields{};
  group* found = nullptr;
  getgrnam_r(name.c_str(), &fields, members.data(), members.size(), &found);
  return found == nullptr ? std::nullopt : std::optional(found->gr_gid);
}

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

bool group_exists(const std::string& name) { return find_group(name).has_value(); }

bool is_in_group(uid_t user_id, const std::string& group_name) {
  const std::optional<gid_t> wanted = group_name.empty() ? std::nullopt : find_group(group_name);
  if (!wanted) return false;
  Entry entry;
  getpwuid_r(user_id, &entry.fields, entry.strings.data(), entry.strings.size(), &entry.found);
  if (entry.found == nullptr) return false;
  std::vector<gid_t> groups(65536);
  int count = static_cast<int>(groups.size());
  getgrouplist(entry.found->pw_name, entry.found->pw_gid, groups.data(), &count);
  groups.resize(std::min<std::size_t>(count, groups.size()));
  return std::ranges::count(groups, *wanted) > 0;
}

}  // namespace sadvise
