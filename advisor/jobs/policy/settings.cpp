#include "advisor/jobs/policy/settings.hpp"

#include <fmt/core.h>

#include "advisor/system/digest.hpp"

namespace sadvise::jobs {
namespace {

std::string digest_of(const Config& config) {
  return config.origin.empty() ? "" : sha256(read_text_file(config.origin).content).substr(0, 12);
}

void check_can_follow(const Config& now, const Config& next) {
  const auto check = [](bool is_same, const char* key) {
    if (!is_same) throw Error(fmt::format("`{}` has changed, which takes a restart", key));
  };
  check(now.host == next.host && now.port == next.port, "server");
  check(now.user == next.user, "user");
  check(now.database == next.database, "database");
  check(now.hints_directory == next.hints_directory, "hints_directory");
}

}  // namespace

Settings::Settings(const Config& config) : config_(std::make_shared<const Config>(config)) {
  try {
    digest_ = digest_of(config);
  } catch (const Error&) {
    // It was read as root, and is closed to the daemon's account. A reload will say so.
  }
}

std::shared_ptr<const Config> Settings::present() const {
  const std::scoped_lock lock(swapping_);
  return config_;
}

std::string Settings::describe() const {
  const std::scoped_lock lock(swapping_);
  return config_->origin.empty() ? "the defaults" : fmt::format("{} (sha256 {})", config_->origin, digest_);
}

bool Settings::is_outdated() const {
  const std::string on_disk = digest_of(*present());
  const std::scoped_lock lock(swapping_);
  return on_disk != digest_;
}

void Settings::reload(ModelStore& models) {
  const std::scoped_lock one_at_a_time(reloading_);
  try {
    auto next = std::make_shared<const Config>(load_config(present()->origin));
    check_can_follow(*present(), *next);
    std::string digest = digest_of(*next);
    models.reconfigure(*next);
    const std::scoped_lock lock(swapping_);
    config_ = std::move(next);
    digest_ = std::move(digest);
    last_reload_failed_ = false;
  } catch (const Error& error) {
    last_reload_failed_ = true;
    throw Error(fmt::format("cannot reload, and the old configuration stays: {}", error.what()));
  }
}

}  // namespace sadvise::jobs
