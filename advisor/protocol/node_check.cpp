#include "advisor/protocol/node_check.hpp"

#include "advisor/protocol/json.hpp"

namespace sadvise {

SADVISE_FIELDS(PortHealth, name, state, mb_s, is_in_use, is_faulty, finding)

}  // namespace sadvise

namespace sadvise::protocol {

SADVISE_MESSAGE(NodeCheck, node, verdict, slowdown, written_at, reason, ports)

}  // namespace sadvise::protocol
