#include "advisor/protocol/json_faults.hpp"

namespace sadvise::protocol {

SADVISE_MESSAGE(FaultList, faults)
SADVISE_MESSAGE(ListFaults, cleared_since, until, name)

}  // namespace sadvise::protocol
