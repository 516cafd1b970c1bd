#pragma once

#include "advisor/daemon/failure_log.hpp"
#include "advisor/formats/verdicts_file.hpp"
#include "advisor/service/knowledge.hpp"
#include "advisor/system/periodic.hpp"

namespace sadvise::daemon {

/// Keeps the nodes' verdicts in the hints directory. It has a thread of its own, since a shared disk can
/// hang.
class VerdictPublisher {
 public:
  VerdictPublisher(service::Knowledge& knowledge, const std::filesystem::path& hints_directory);

 private:
  void publish();

  service::Knowledge& knowledge_;
  const std::filesystem::path path_;
  std::weak_ptr<const service::Model> model_;
  Verdicts published_;
  FailureLog failures_;
  Periodic thread_;
};

}  // namespace sadvise::daemon
