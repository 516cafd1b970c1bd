#pragma once

#include <sys/types.h>

#include <string>

namespace sadvise {

struct Account {
  std::string name;
  uid_t user_id = 0;
  gid_t group_id = 0;
};

/// An unknown name is an Error.
Account find_account(const std::string& name);

/// The number itself where it has no name.
std::string user_name(uid_t user_id);

bool group_exists(const std::string& name);

/// By the account's own group or a further one. False for an unknown account or group.
bool is_in_group(uid_t user_id, const std::string& group_name);

}  // namespace sadvise
