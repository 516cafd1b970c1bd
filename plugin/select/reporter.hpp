#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include "plugin/select/slurmctld.hpp"

namespace sadvise::selector {

/// The selector's thread. It tells the daemon which jobs have started and gets its settings, so that neither
/// happens under slurmctld's locks. It also finds a silent daemon before a job has to wait for it.
class Reporter {
 public:
  /// The thread runs until the process ends, so the object must never be destroyed.
  void start();

  /// Null while the daemon does not answer. Its slow nodes are sorted.
  std::shared_ptr<const wire::Settings> settings() const;

  enum class Outcome { needed_no_decision, missed, decided };
  /// `start` matters only if the job was decided on.
  void count_start(Outcome outcome, wire::Start start);

 private:
  void report();

  mutable std::mutex mutex_;
  std::shared_ptr<const wire::Settings> settings_;
  wire::Counts counts_;
  /// Oldest first. A start stays until the daemon has replied, and so outlasts its restart.
  std::deque<wire::Start> unreported_;
};

}  // namespace sadvise::selector
