#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "advisor/command/network/progress_bar.hpp"
#include "models/core/progress.hpp"

namespace sadvise::command {

/// Returns the result of `work`. Once that has taken two seconds, a bar shows its progress.
template <class Work>
auto with_progress_bar(const std::string& label, Work work) {
  const auto due_at = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  std::optional<ProgressBar> bar;
  const ProgressObserver observer([&](double share) {
    if (!bar && std::chrono::steady_clock::now() >= due_at) bar.emplace(label);
    if (bar) bar->show(share, 1);
  });
  auto result = work();
  if (bar) bar->show(1, 1);
  return result;
}

}  // namespace sadvise::command
