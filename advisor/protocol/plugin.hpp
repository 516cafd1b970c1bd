#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "advisor/protocol/codec.hpp"
#include "models/core/decision.hpp"
#include "models/core/traffic.hpp"
#include "models/schedules/collective.hpp"

// What the plugin asks on a job's behalf. `words` has an entry for each source of --advise words, and a later
// one overrides an earlier one.

namespace sadvise::protocol {

struct Submitted {
  std::string token;
  /// For `verbose`.
  std::string summary;
};

struct Submit {
  static constexpr const char* path = "/v1/submit";
  using Reply = Submitted;

  /// Slurm's options by their long names. Only those that bear on the choice of nodes have their values.
  std::map<std::string, std::string> options;
  std::vector<std::string> words;
  /// Slurm records these two with the job, which is how it is recognised before it starts.
  std::string host;
  std::uint32_t session = 0;
};

/// A step as the user's environment describes it. Nothing is recorded unless Slurm confirms that the job is
/// theirs.
struct Step {
  std::uint32_t job = 0;
  /// From the job's submission, if that was answered.
  std::string token;
  std::vector<std::string> words;
  std::string partition;
  std::string account;
  /// The job's nodes, as a hostlist.
  std::string allocation;
  std::string program;
  bool links_mpi = false;
  /// The MPI libraries that it may be using.
  std::vector<LibraryName> libraries;
  /// Why it must get no hints, as far as the job's side can tell.
  std::optional<Reason> no_hints;
  /// Its plugin can load libsadvise-mpi.so, unless there is a reason against that.
  bool knows_preload = false;
  std::optional<Reason> no_preload;
  /// SLURM_ARRAY_JOB_ID and SLURM_ARRAY_TASK_ID.
  std::string array_job;
  std::string array_task;
  /// `no_hints` is only about rules files and variables, and the preload may still be given a table.
  bool takes_table = false;
  /// Its library lacks MPI 4's large-count functions, so its preload must lack them too.
  bool is_mpi3 = false;
};

struct Ordered {
  Advice advice;
  /// A hostlist with an entry for each rank.
  std::string nodes;
};

/// Asked by an srun inside an allocation, before Slurm lays its step out. Its Launch brings the answer back.
struct Order {
  static constexpr const char* path = "/v1/order";
  using Reply = Ordered;

  Step step;
  std::map<std::string, std::string> options;
  /// SLURM_JOB_CPUS_PER_NODE
  std::string cpus_per_node;
  /// Slurm's MPI plugin for the step, such as "pmix".
  std::string mpi_plugin;
  /// What the program may do, by the MPI functions that it imports. Empty if that is not known.
  std::vector<Pattern> patterns;
};

struct VariableHint {
  Collective collective = Collective::bcast;
  std::string algorithm;
};

/// Holds no variable and no path: the helper builds those itself, from what it can check.
struct Launched {
  /// The SHA-256 digest that is in the name of Open MPI's rules file in the hints directory.
  std::optional<std::string> rules_digest;
  /// For a library that takes its hints in variables. The key is named after the first such family.
  std::vector<VariableHint> mpich;
  std::string summary;
  /// The digests in the names of libsadvise-mpi.so and of its table in the hints directory.
  std::optional<std::string> preload_digest;
  std::optional<std::string> table_digest;
};

struct Launch {
  static constexpr const char* path = "/v1/launch";
  using Reply = Launched;

  Step step;
  /// Absent for a batch script.
  std::optional<std::uint32_t> number;
  std::uint32_t nodes = 0;
  std::uint32_t tasks = 0;
  std::optional<Ordered> order;
};

/// Sent once a step has been given its Launched, and when an mpirun starts. An answer can come too late to be
/// used, and a batch script may never run mpirun, so a record counts hints only after this or FinishStep.
struct ConfirmLaunch {
  static constexpr const char* path = "/v1/confirm";
  using Reply = Done;

  std::uint32_t job = 0;
  /// Absent for a batch script's mpirun.
  std::optional<std::uint32_t> number;
  /// Its environment holds variables of ours.
  bool has_hints = false;
};

struct FinishStep {
  static constexpr const char* path = "/v1/finish";
  using Reply = Done;

  std::uint32_t job = 0;
  std::uint32_t number = 0;
  double elapsed_seconds = 0;
};

}  // namespace sadvise::protocol
