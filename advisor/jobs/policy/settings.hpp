#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "advisor/learn/model_store.hpp"

namespace sadvise::jobs {

/// The configuration in force. A request keeps the one that it began with.
class Settings {
 public:
  explicit Settings(const Config& config);

  std::shared_ptr<const Config> present() const;

  /// "FILE (sha256 0123456789ab)", which tells the versions of a file apart in the audit.
  std::string describe() const;

  /// Whether the file holds something else by now.
  bool is_outdated() const;

  /// Reads the file again. If it is wrong, or changes what only a start can, that is an Error and nothing
  /// changes.
  void reload(ModelStore& models);

  bool last_reload_failed() const { return last_reload_failed_; }

 private:
  std::mutex reloading_;
  std::atomic<bool> last_reload_failed_ = false;
  mutable std::mutex swapping_;
  std::shared_ptr<const Config> config_;
  std::string digest_;
};

}  // namespace sadvise::jobs
