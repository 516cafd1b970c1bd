#pragma once

#include <optional>
#include <string>

#include "advisor/protocol/codec.hpp"
#include "models/core/records.hpp"

namespace sadvise::protocol {

struct TokenClaim {
  std::string token;
  bool is_guess = false;
};

struct StepConfirmation {
  std::string id;
  bool has_hints = false;
};

struct StepEnd {
  std::string id;
  double elapsed_seconds = 0;
};

struct StartDecision {
  Decision decision;
  /// Tells the job's runs apart.
  std::uint32_t restarts = 0;
  std::string submission_token;
};

/// One thing that happened to a job, on its way to the database. The daemon's spool holds these, so a later
/// release must be able to read them. One of the optional members is set.
struct JobEvent {
  UnixTime made_at = 0;
  /// Slurm's numeric id of the job, and the user who sent the event.
  std::uint32_t job = 0;
  std::uint32_t user_id = 0;

  /// From slurmctld, without its decision and its steps.
  std::optional<JobRecord> run;
  /// A decision is made at submission, before Slurm has given the job an id.
  std::optional<Decision> decision;
  std::optional<TokenClaim> token;
  std::optional<StepRecord> step;
  std::optional<StepEnd> step_end;
  /// An encoded StoreProfile.
  std::optional<std::string> profile;
  std::optional<StepConfirmation> confirmation;
  /// Comes with `run`.
  std::optional<Resumption> resumption;
  std::optional<StartDecision> start;
};

}  // namespace sadvise::protocol
