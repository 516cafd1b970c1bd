#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "models/core/estimate.hpp"
#include "models/core/reason.hpp"

namespace sadvise {

enum class Mode { off, shadow, apply };
constexpr auto names_of(Mode) { return std::array{"off", "shadow", "apply"}; }

/// What became of a piece of advice.
enum class Action {
  /// There was none to give.
  none,
  /// It was only recorded.
  shadow,
  /// It was withheld, since the job is in the control group.
  control,
  /// It was given, although Slurm or the MPI library may not have followed it.
  offered
};
constexpr auto names_of(Action) { return std::array{"none", "shadow", "control", "offered"}; }

/// One mechanism's part in a job or a step: node choice, rank order or hints.
struct Advice {
  Action action = Action::none;
  Reason reason;
};

struct Candidate {
  /// A hostlist.
  std::string nodes;
  /// The predicted time of one repetition of the assumed traffic, or 0 if it was not predicted.
  Estimate seconds;
};

/// What was decided about a job's nodes, when it was submitted or when it started.
struct Decision {
  /// Travels with the job in its environment.
  std::string token;
  UnixTime decided_at = 0;
  std::uint32_t user_id = 0;
  Mode mode = Mode::shadow;
  /// The `--advise` words, the site's included.
  std::string words;
  /// The options that the decision rests on, as on a command line.
  std::string request;
  Advice advice;
  std::optional<Candidate> baseline;
  std::optional<Candidate> advised;
  /// The selector asked for it. It is then for one run alone, and `baseline` is what Slurm really chose.
  bool is_at_start = false;
};

}  // namespace sadvise
