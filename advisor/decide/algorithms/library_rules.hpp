#pragma once

#include "advisor/decide/algorithms/calibration.hpp"
#include "advisor/decide/algorithms/call_pricer.hpp"
#include "models/schedules/profile.hpp"

namespace sadvise {

/// What the library itself is told about one collective, in a step without the preload. A workload's profile
/// takes the place of the typical sizes, and a collective that it did not call keeps the default.
std::vector<Rule> choose_rules(CallPricer& pricer, const Calibration& calibration, const MpiLibrary& library,
                               Collective collective, Level level, const Profile* profile = nullptr,
                               bool is_library_guessed = false);

}  // namespace sadvise
