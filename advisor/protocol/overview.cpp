#include "advisor/protocol/overview.hpp"

#include "advisor/protocol/json_interval.hpp"

namespace sadvise::protocol {

SADVISE_FIELDS(LinkCell, name, mb_s, share_of_expected, measured_at)
SADVISE_FIELDS(SwitchLinks, name, nodes, switches)
SADVISE_FIELDS(JobEvidence, runs, slowdown, slow_since, probability, alternatives)

// Written out, since the key of `is_unconfirmed` is "is_doubtful" in every release.
void to_json(nlohmann::json& object, const Suspect& suspect) {
  object = {{"name", suspect.name}, {"is_switch", suspect.is_switch}, {"is_doubtful", suspect.is_unconfirmed},
            {"leaf", suspect.leaf}, {"link", suspect.link},           {"jobs", suspect.jobs}};
}

void from_json(const nlohmann::json& object, Suspect& suspect) {
  const Suspect absent;
  suspect = {.name = object.value("name", absent.name),
             .is_switch = object.value("is_switch", absent.is_switch),
             .is_unconfirmed = object.value("is_doubtful", absent.is_unconfirmed),
             .leaf = object.value("leaf", absent.leaf),
             .link = object.value("link", absent.link),
             .jobs = object.value("jobs", absent.jobs)};
}

SADVISE_MESSAGE(Overview, cluster, user, runs, first_run_at, last_run_at, complete_from, nodes, judged_nodes,
                switches, suspects)
SADVISE_MESSAGE(ReportOverview, user, from, until)

}  // namespace sadvise::protocol
