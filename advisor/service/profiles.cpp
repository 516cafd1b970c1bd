#include "advisor/service/profiles.hpp"

namespace sadvise::service {

std::shared_ptr<const Profiles> load_profiles(db::Database&) { return std::make_shared<const Profiles>(); }

void save_profile(db::Database&, db::JobRow, const protocol::StoreProfile&) {}

}  // namespace sadvise::service
