#pragma once

#include <mutex>
#include <string>

#include "advisor/jobs/job_service.hpp"

namespace sadvise::daemon {

/// The daemon's figures in Prometheus's text format. It asks neither the database nor Slurm.
class MetricsPage {
 public:
  std::string render(const jobs::JobService& service, const std::shared_ptr<const Model>& model);

 private:
  std::string model_part(const std::shared_ptr<const Model>& model);

  /// That part goes through the whole history, so it is kept as long as the model is.
  std::mutex mutex_;
  std::weak_ptr<const Model> model_;
  std::string model_part_;
};

}  // namespace sadvise::daemon
