#include "advisor/command/network/progress_bar.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

namespace sadvise::command {
namespace {

constexpr int width = 30;

int marks_at(int percent) { return percent * width / 100; }

}  // namespace

ProgressBar::ProgressBar(std::string label)
    : label_(std::move(label)), on_terminal_(isatty(STDERR_FILENO) != 0) {
  fmt::print(stderr, "{} [", label_);
}

ProgressBar::~ProgressBar() {
  fmt::print(stderr, "{}\n", on_terminal_ ? "" : fmt::format("] {}%", percent_));
}

void ProgressBar::show(double done, double total) {
  const int percent = total > 0 ? std::clamp(static_cast<int>(100 * done / total), percent_, 100) : percent_;
  if (percent == percent_) return;
  if (on_terminal_) {
    fmt::print(stderr, "\r{} [{:<{}}] {}%", label_, std::string(marks_at(percent), '#'), width, percent);
  } else {
    fmt::print(stderr, "{}", std::string(marks_at(percent) - marks_at(percent_), '#'));
  }
  percent_ = percent;
}

}  // namespace sadvise::command
