#include "advisor/protocol/fabric.hpp"

#include "advisor/protocol/json.hpp"

namespace sadvise::protocol {

SADVISE_MESSAGE(ImportRoutes, switches)
SADVISE_MESSAGE(ReportRoutes, switches)

}  // namespace sadvise::protocol
