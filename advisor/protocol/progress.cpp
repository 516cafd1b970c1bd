#include "advisor/protocol/progress.hpp"

#include "advisor/protocol/json.hpp"

namespace sadvise::protocol {

SADVISE_MESSAGE(Progress, share)
SADVISE_MESSAGE(GetProgress, nonce)

}  // namespace sadvise::protocol
