#pragma once

#include <string>
#include <vector>

#include "advisor/command/network/progress_bar.hpp"
#include "advisor/formats/measurements/probe_lines.hpp"

namespace sadvise::command {

/// Collects what sadvise-probe prints, and shows its progress.
class ProbeOutput {
 public:
  ProbeOutput(std::string label, std::size_t rounds)
      : progress_(std::move(label)), rounds_(static_cast<double>(rounds)) {}

  void take(const std::string& line) {
    if (line == probe_progress_line) progress_.show(++rounds_done_, rounds_);
    if (auto observation = read_observation(line)) observations_.push_back(std::move(*observation));
    if (auto speed = read_node_speed(line)) speeds_.push_back(std::move(*speed));
  }

  /// None is an Error.
  const std::vector<Observation>& observations() const {
    if (observations_.empty())
      throw Error("the probe's job printed no measurement; was its output sent elsewhere?");
    return observations_;
  }

  const std::vector<NodeSpeedReading>& speeds() const { return speeds_; }

 private:
  ProgressBar progress_;
  double rounds_;
  double rounds_done_ = 0;
  std::vector<Observation> observations_;
  std::vector<NodeSpeedReading> speeds_;
};

}  // namespace sadvise::command
