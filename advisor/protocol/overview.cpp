#include "advisor/protocol/overview.hpp"

#include "advisor/protocol/json_interval.hpp"

namespace sadvise::protocol {

SADVISE_FIELDS(LinkCell, name, mb_s, share_of_expected, measured_at)
SADVISE_FIELDS(SwitchLinks, name, nodes, switches)
SADVISE_FIELDS(JobEvidence, runs, slowdown, slow_since, probability, alternatives)
SADVISE_FIELDS(Suspect, name, is_switch, is_doubtful, leaf, link, jobs)
SADVISE_MESSAGE(Overview, cluster, user, runs, first_run_at, last_run_at, nodes, judged_nodes, switches,
                suspects)
SADVISE_MESSAGE(ReportOverview, user)

}  // namespace sadvise::protocol
