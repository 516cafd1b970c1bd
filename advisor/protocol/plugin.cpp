#include "advisor/protocol/plugin.hpp"

#include "advisor/protocol/json.hpp"

namespace sadvise::protocol {

SADVISE_MESSAGE(Submitted, token, summary)
SADVISE_MESSAGE(Submit, options, words, host, session)
SADVISE_MESSAGE(Step, job, token, words, partition, account, allocation, program, links_mpi, libraries,
                no_hints, knows_preload, no_preload, array_job, array_task, takes_table, is_mpi3)
SADVISE_MESSAGE(Ordered, advice, nodes)
SADVISE_MESSAGE(Order, step, options, cpus_per_node, mpi_plugin, patterns)
SADVISE_FIELDS(VariableHint, collective, algorithm)
SADVISE_MESSAGE(Launched, rules_digest, mpich, summary, preload_digest, table_digest)
SADVISE_MESSAGE(Launch, step, number, nodes, tasks, order)
SADVISE_MESSAGE(ConfirmLaunch, job, number, has_hints)
SADVISE_MESSAGE(FinishStep, job, number, elapsed_seconds)

}  // namespace sadvise::protocol
