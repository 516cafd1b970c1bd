#pragma once

#include <vector>

#include "advisor/decide/order/rank_order.hpp"
#include "models/schedules/profile.hpp"

namespace sadvise {

/// The traffic to propose orders for: that between ranks, and the collective that took longest.
std::vector<Traffic> main_traffic(const Profile& profile);

/// The time that all the communication in `query.profile` would take on `placement`.
Estimate profile_seconds(const Network& network, const Placement& placement, const OrderQuery& query);

}  // namespace sadvise
