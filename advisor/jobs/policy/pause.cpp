#include "advisor/jobs/policy/pause.hpp"

#include <fmt/core.h>

#include <fstream>
#include <utility>

#include "advisor/system/files.hpp"

namespace sadvise::jobs {

Pause::Pause(std::filesystem::path file) : file_(std::move(file)) {
  if (!std::filesystem::exists(file_)) return;
  // Any file of that name counts, also an empty one.
  std::ifstream lines(file_);
  PauseOrder& order = order_.emplace();
  lines >> order.since >> std::ws;
  std::getline(std::getline(lines, order.user), order.reason);
}

std::optional<PauseOrder> Pause::order() const {
  const std::scoped_lock lock(mutex_);
  return order_;
}

void Pause::begin(const PauseOrder& order) {
  {
    const std::scoped_lock lock(mutex_);
    order_ = order;
  }
  replace_file(file_, fmt::format("{}\n{}\n{}\n", order.since, order.user, order.reason), 0640);
}

bool Pause::end() {
  std::filesystem::remove(file_);
  const std::scoped_lock lock(mutex_);
  return std::exchange(order_, std::nullopt).has_value();
}

}  // namespace sadvise::jobs
