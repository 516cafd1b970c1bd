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

}  // namespace sadvise
