#pragma once

#include "advisor/protocol/codec.hpp"
#include "advisor/system/accounts.hpp"
#include "models/statistics/benefit.hpp"

namespace sadvise::queries {

/// Narrows what was asked for to what the caller may see: users see only their own jobs.
inline Selection visible_to(const protocol::Caller& caller, Selection asked = {}) {
  if (caller.sees_all_jobs()) return asked;
  const std::string own = user_name(caller.user_id);
  if (!asked.admits(own))
    throw Error("only admins and the reader group may see another user's jobs", Fault::forbidden);
  asked.user = own;
  return asked;
}

}  // namespace sadvise::queries
