#include "advisor/protocol/operations.hpp"

#include "advisor/protocol/json.hpp"

namespace sadvise {

SADVISE_FIELDS(AuditEntry, made_at, user, action, detail)

}  // namespace sadvise

namespace sadvise::protocol {

SADVISE_MESSAGE(Pause, reason)
SADVISE_MESSAGE(Resume, reason)
SADVISE_MESSAGE(Reload, reason)
SADVISE_MESSAGE(AuditList, entries)
SADVISE_MESSAGE(ListAudit, since)
SADVISE_MESSAGE(RecordBackup, file)
SADVISE_MESSAGE(PruneJobs, before)
SADVISE_MESSAGE(ForgetUser, user)
SADVISE_FIELDS(Check, subject, result, text)
SADVISE_FIELDS(PartitionNodes, partition, idle_nodes, other_nodes)
SADVISE_MESSAGE(DoctorFindings, checks, lookouts)
SADVISE_MESSAGE(RunDoctor, version, sent_at, partition)
SADVISE_MESSAGE(DoctorReport, result, checks)
SADVISE_MESSAGE(SettingsInForce, file, mode, placement, suspect_tier, rank_order, hints, advise, excluded,
                preload)

}  // namespace sadvise::protocol
