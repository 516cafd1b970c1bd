#pragma once

#include <memory>

#include "advisor/protocol/profile.hpp"
#include "db/job_queries.hpp"

namespace sadvise::service {

class Profiles {};

std::shared_ptr<const Profiles> load_profiles(db::Database& database);

/// Saving the same report again changes nothing.
void save_profile(db::Database& database, db::JobRow job, const protocol::StoreProfile& report);

}  // namespace sadvise::service
