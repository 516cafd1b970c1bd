#pragma once

// Every reason: its code, and its sentence for people, in lower case with no full stop.
//
// A code is stored in the database and counted by reports, so it is never renamed or removed. docs/reasons.md
// has a row for each, which a test checks.

// clang-format off
#define SADVISE_REASONS(REASON) \
  /* Any kind of advice */ \
  REASON(off, "advice was turned off for the job") \
  REASON(bad_words, "a word of --advise or $SADVISE is not known") \
  REASON(mode_off, "the job's partition is in mode off") \
  REASON(paused, "an admin has paused advice") \
  REASON(excluded_user, "the site leaves this user's jobs alone") \
  REASON(excluded_account, "the site leaves this account's jobs alone") \
  REASON(account_unknown, "the job's account is not known yet, and may be an excluded one") \
  REASON(one_node, "the job needs only one node") \
  REASON(too_late, "the job did not wait for the answer") \
  REASON(not_asked, "the daemon has no record of a question about the job") \
  REASON(imported, "the job is known only from sacct") \
  REASON(not_understood, "the job has an option whose effect is not understood") \
  REASON(not_modelled, "the model cannot price the job") \
  REASON(withdrawn, "earlier runs were slower with this advice") \
  REASON(other, "the reason comes from another release of sadvise") \
  /* Node choice */ \
  REASON(avoids_suspect, "Slurm would have taken a suspect node") \
  REASON(faster_nodes, "other free nodes are predicted to be clearly faster") \
  REASON(no_clear_gain, "no free nodes clearly beat Slurm's own choice") \
  REASON(no_choice, "the job needs all the nodes that it could get") \
  REASON(insensitive, "past runs show that faster nodes would hardly help the job") \
  REASON(placement_off, "the site has turned placement off") \
  REASON(own_node_list, "the job names its own nodes") \
  REASON(switches, "the job sets its own limit on switches") \
  REASON(reservation, "the job runs in a reservation") \
  REASON(array, "the job is an array") \
  REASON(heterogeneous, "the job is heterogeneous") \
  REASON(node_range, "the job asks for a range of node counts") \
  REASON(several_partitions, "the job may run in several partitions") \
  REASON(other_cluster, "the job may go to another cluster") \
  REASON(inside_allocation, "the job has its nodes already") \
  REASON(held, "the job is held") \
  REASON(deferred, "the job has a begin time or a dependency") \
  REASON(test_only, "the submission is only a test") \
  REASON(requeued, "the job was requeued, and nodes are chosen only for its first start") \
  REASON(must_wait, "too few suitable nodes are free for the job to start now") \
  REASON(shape_not_fixed, "the number of nodes depends on which nodes the job gets") \
  REASON(shared_nodes, "Slurm will put the job on nodes that other jobs use too") \
  REASON(partition_unavailable, "the job's partition is unknown or not up") \
  REASON(least_loaded_first, "the partition takes the least loaded nodes first") \
  REASON(topology_plugin, "the choice that Slurm's topology plugin makes is not modelled") \
  REASON(no_snapshot, "slurmctld has not answered lately") \
  REASON(jobs_hidden, "PrivateData hides the waiting jobs from the daemon's account") \
  REASON(submission_storm, "more than ten jobs a second were being submitted") \
  /* The selector */ \
  REASON(chosen_at_start, "the selector chooses nodes when a job starts") \
  REASON(no_selector, "the selector was not connected") \
  REASON(start_not_decided, "the selector had no answer from the daemon when the job started") \
  REASON(search_late, "the search for better nodes did not end in time") \
  REASON(feature_counts, "the job counts nodes by feature") \
  REASON(time_min, "Slurm cuts the job's time limit by the nodes that it gets") \
  REASON(move_refused, "Slurm had no equal allocation on the better nodes") \
  /* Node weights */ \
  REASON(partition_not_applied, "too few free nodes have all their partitions in apply mode") \
  REASON(weight_zero, "the better nodes have weight 0, which cannot be lowered") \
  REASON(adjacent_weight_class, "other nodes already have the weight that sadvise would set") \
  REASON(job_waiting, "another job is waiting for those nodes") \
  REASON(job_may_start, "a held or deferred job could start on those nodes, and a lease would change its shape") \
  REASON(other_submission, "another job was being submitted at the same time") \
  REASON(unasked_job, "a job that a lease would harm has lately reached Slurm without asking") \
  REASON(no_privileges, "sadvised has no privileged child to set weights") \
  REASON(lease_rate, "too many jobs were steered in the last seconds") \
  REASON(lease_blocked, "another job appeared just before the lease would have opened") \
  REASON(lease_failed, "the weights could not be set") \
  REASON(lease_missed, "the lease closed before the job started, or its nodes were taken") \
  /* The suspect tier */ \
  REASON(suspects_last, "Slurm was made to take the partition's suspect nodes last") \
  REASON(ran_on_suspect, "the job ran on a suspect node, although Slurm took that node last") \
  REASON(no_suspects, "no node of the partition was suspect") \
  REASON(tier_not_set, "the tier was lifted, or could not be set") \
  REASON(tier_full, "slower nodes fill the tier") \
  REASON(switches_job_waiting, "a job with --switches is waiting for its partition") \
  REASON(start_missed, "the daemon did not see the job start") \
  /* Rank order */ \
  REASON(reordered, "another order keeps more traffic off the busiest links") \
  REASON(same_order, "the step has the order of the job's first step") \
  REASON(job_keeps_order, "an earlier step, or the script, counts on Slurm's order of nodes") \
  REASON(may_slow, "the best order would slow a collective that the program may use") \
  REASON(order_off, "the site has turned rank order off") \
  REASON(order_not_asked, "rank order needs --advise=pattern=P, --advise=mpi or --advise=fast") \
  REASON(not_mpi, "the program links no MPI library, and neither mpi nor pattern= was given") \
  REASON(own_allocation, "only an srun inside an allocation can be reordered") \
  REASON(mpirun, "mpirun places its ranks itself") \
  REASON(own_layout, "the step arranges its own tasks") \
  REASON(part_of_allocation, "the step does not span its whole allocation") \
  REASON(uneven_layout, "the nodes run different numbers of tasks") \
  REASON(layout_uncertain, "the number of tasks on each node is not certain") \
  REASON(mpi_plugin, "under PMI2, MPI would no longer know which ranks share a node") \
  REASON(untested_release, "this release of Slurm orders ranks itself, or has not been tested") \
  REASON(nodes_unknown, "slurmctld did not say in time which nodes the step has") \
  REASON(order_refused, "srun has another number of tasks than was expected") \
  REASON(no_step, "no step of the job asked for advice") \
  /* Hints */ \
  REASON(hinted, "other algorithms are predicted to be clearly faster than the library's own") \
  REASON(level_exact, "the step had no preload, as when its program links no MPI; library hints need --advise=fast") \
  REASON(default_is_good, "no safe algorithm is clearly faster than the library's own") \
  REASON(hints_off, "the site has turned hints off") \
  REASON(unknown_library, "the MPI library is not one that takes hints") \
  REASON(own_tuning, "the user or the site tunes collectives already") \
  REASON(vendor_component, "hcoll takes the collectives over from Open MPI") \
  REASON(han, "with several ranks a node Open MPI's han component takes over, and obeys no rule") \
  REASON(mixed_step, "the step's ranks may not all get the same environment") \
  REASON(not_exported, "--export keeps variables from the tasks") \
  REASON(no_rules_file, "a rules file needs hints_directory, and there is none") \
  REASON(too_many_ranks, "the step has too many ranks to choose for in time") \
  REASON(hints_failed, "the hints could not be chosen") \
  REASON(delivery_failed, "the hints could not be written to the hints directory") \
  REASON(not_confirmed, "the step did not confirm the answer, which may have come too late") \
  REASON(no_mpirun, "the script was not seen to start mpirun") \
  REASON(use_unknown, "the preload was given other algorithms, and has not reported on the run") \
  REASON(used, "the preload reported that it carried calls with algorithms of its own") \
  REASON(not_used, "the preload had no other algorithm that suited the calls and proved faster") \
  /* The preload */ \
  REASON(asked, "the step asked for it") \
  REASON(linked, "the program links an MPI library that the preload serves") \
  REASON(old_plugin, "the step's plugin is of an earlier release") \
  REASON(no_hints_directory, "the site has no hints directory") \
  REASON(noexec, "the hints directory is missing here, or mounted noexec") \
  REASON(odd_path, "LD_PRELOAD cannot hold the path") \
  REASON(own_preload, "--export sets LD_PRELOAD, or the script looks at it") \
  REASON(own_launch, "the script's mpirun may not give it to every rank") \
  REASON(foreign_architecture, "the program is made for another processor") \
  REASON(sanitizer, "a sanitizer must be the program's first library") \
  REASON(probes_for_mpi, "the program has no MPI, and would take the preload for one") \
  REASON(looks_up_collectives, "the program may take a collective from the MPI library with dlsym") \
  REASON(other_runtime, "the program may run in a container, or on another C library") \
  REASON(preload_missing, "some ranks of a recent job on these nodes lacked the preload") \
  REASON(preload_failed, "the preload could not be copied to the hints directory") \
  /* The rows of `sadvise collectives` */ \
  REASON(clear_gain, "the algorithm is predicted to be clearly faster than the default") \
  REASON(one_for_all_sizes, "one algorithm must serve all sizes, and this one gains most") \
  REASON(default_is_best, "nothing is predicted to be faster") \
  REASON(within_margin, "the gain is too small or unsure") \
  REASON(loses_at_other_sizes, "a hint would also hold for sizes where it does not pay") \
  REASON(no_safe_algorithm, "none of the competing algorithms may be hinted at this level") \
  REASON(too_large, "messages of 2 GiB and more are left to the library")
// clang-format on
