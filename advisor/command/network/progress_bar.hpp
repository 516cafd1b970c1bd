#pragma once

#include <string>

namespace sadvise::command {

/// On standard error: redrawn in place on a terminal, and elsewhere a row of marks that only grows.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void show(double done, double total);

 private:
  std::string label_;
  bool on_terminal_;
  int percent_ = 0;
};

}  // namespace sadvise::command
