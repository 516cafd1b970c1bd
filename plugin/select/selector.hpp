#pragma once

#include <unordered_set>

#include "plugin/select/reporter.hpp"
#include "plugin/select/time_budget.hpp"

namespace sadvise::selector {

/// Slurm calls both functions under its job write lock, so never two at a time.
class Selector {
 public:
  Selector() { reporter_.start(); }

  /// In place of a select_p_job_test that would start its job.
  int select(const TestArguments& arguments);

  /// A selection that succeeds is no start yet: a limit may still keep the job waiting.
  void on_job_start(Word job) noexcept;

 private:
  void consult_daemon(Selection& selection);
  void ask_and_move(Selection& selection, Clock::time_point deadline);

  /// The newest selection, which is the one that a starting job gets.
  struct Latest {
    Word job = 0;
    Reporter::Outcome outcome = Reporter::Outcome::needed_no_decision;
    wire::Start start;
    NodeIndices new_substitutes;
    bool is_array_task = false;
    bool has_used_budget = false;
  };

  Reporter reporter_;
  TimeBudget budget_;
  Latest latest_;
  /// See wire::substitute. Each leaves once it has been idle.
  NodeIndices substitutes_;
  std::unordered_set<Word> asked_and_not_started_;
};

}  // namespace sadvise::selector
