#include "advisor/protocol/job_event.hpp"

#include "advisor/protocol/json.hpp"

namespace sadvise {

SADVISE_FIELDS(JobRecord, cluster, id, submitted_at, restarts, name, user, account, partition, state,
               started_at, elapsed_seconds, time_limit_seconds, nodes, node_count, tasks, raw_id, cpus)
SADVISE_FIELDS(Candidate, nodes, seconds)
SADVISE_FIELDS(Decision, token, decided_at, user_id, mode, words, request, advice, baseline, advised,
               is_at_start)
SADVISE_FIELDS(StepRecord, id, launched_at, nodes, tasks, program, words, libraries, hints, hint_summary,
               variables, order, ordered_nodes, awaits_mpirun, awaits_confirmation, hinted_collectives)
SADVISE_FIELDS(Resumption, resumed_at, suspended_seconds)

}  // namespace sadvise

namespace sadvise::protocol {

SADVISE_FIELDS(TokenClaim, token, is_guess)
SADVISE_FIELDS(StepConfirmation, id, has_hints)
SADVISE_FIELDS(StepEnd, id, elapsed_seconds)
SADVISE_MESSAGE(StartDecision, decision, restarts, submission_token)
SADVISE_MESSAGE(JobEvent, made_at, job, user_id, run, decision, token, step, step_end, profile, confirmation,
                resumption, start)

}  // namespace sadvise::protocol
