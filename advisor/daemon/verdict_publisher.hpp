#pragma once

#include "advisor/daemon/failure_log.hpp"
#include "advisor/formats/measurements/verdicts_file.hpp"
#include "advisor/learn/model_store.hpp"
#include "advisor/mpi/hints_directory.hpp"
#include "advisor/system/periodic.hpp"

namespace sadvise::daemon {

/// Keeps the nodes' verdicts in the hints directory, and so notices when that fails. It has a thread of its
/// own, since a shared disk can hang.
class VerdictPublisher {
 public:
  VerdictPublisher(ModelStore& models, const HintsDirectory& directory);

 private:
  void publish();
  void review_verdicts();

  ModelStore& models_;
  const HintsDirectory& directory_;
  std::weak_ptr<const Model> model_;
  Verdicts verdicts_;
  std::string text_;
  FailureLog failures_;
  Periodic thread_;
};

}  // namespace sadvise::daemon
