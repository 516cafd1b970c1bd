#pragma once

#include "advisor/daemon/failure_log.hpp"
#include "advisor/formats/verdicts_file.hpp"
#include "advisor/service/knowledge.hpp"
#include "advisor/service/live/hints_directory.hpp"
#include "advisor/system/periodic.hpp"

namespace sadvise::daemon {

/// Keeps the nodes' verdicts in the hints directory, and so notices when that fails. It has a thread of its
/// own, since a shared disk can hang.
class VerdictPublisher {
 public:
  VerdictPublisher(service::Knowledge& knowledge, const service::HintsDirectory& directory);

 private:
  void publish();
  void review_verdicts();

  service::Knowledge& knowledge_;
  const service::HintsDirectory& directory_;
  std::weak_ptr<const service::Model> model_;
  Verdicts verdicts_;
  std::string text_;
  FailureLog failures_;
  Periodic thread_;
};

}  // namespace sadvise::daemon
