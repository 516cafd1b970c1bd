#include "advisor/protocol/overview.hpp"

#include "advisor/protocol/json.hpp"

namespace sadvise::protocol {

SADVISE_MESSAGE(ReportOverview, nodes)

}  // namespace sadvise::protocol
