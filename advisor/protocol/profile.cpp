#include "advisor/protocol/profile.hpp"

#include "advisor/protocol/json.hpp"

namespace sadvise::protocol {

SADVISE_MESSAGE(StoreProfile, job)

}  // namespace sadvise::protocol
