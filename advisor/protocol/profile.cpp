#include "advisor/protocol/profile.hpp"

#include "advisor/protocol/json.hpp"
#include "advisor/protocol/model_broadcast.hpp"

namespace sadvise::protocol {

SADVISE_MESSAGE(StoreProfile, job, step, lines)
SADVISE_MESSAGE(ReportMissingPreload, job)
SADVISE_MESSAGE(BroadcastRounds, rounds)

}  // namespace sadvise::protocol
