#include <algorithm>
#include <array>
#include <cmath>

#include "advisor/command/page/sections.hpp"
#include "advisor/formats/text/figures.hpp"

// The plot is laid out in percentages, so that it follows the window's width while its text keeps its size.

namespace sadvise::command {
namespace {

/// Logarithmic. It maps `least` and `most` to the percentages `from` and `to`, and what lies beyond to those
/// too.
struct Axis {
  double least;
  double most;
  double from;
  double to;

  double place(double value) const {
    return from + (to - from) * std::log(std::clamp(value, least, most) / least) / std::log(most / least);
  }
};

double ratio_of(const PredictedRun& run) { return run.elapsed_seconds / run.predicted_seconds.value; }

Axis time_axis(const std::vector<PredictedRun>& runs) {
  constexpr double margin = 1.8;
  const auto [least, most] = std::ranges::minmax_element(
      runs, {}, [](const PredictedRun& run) { return run.predicted_seconds.value; });
  return {least->predicted_seconds.value / margin, most->predicted_seconds.value * margin, 0, 100};
}

/// The narrowest of a few round ranges that holds 98% of the runs.
Axis ratio_axis(const std::vector<PredictedRun>& runs) {
  double reach = 0;
  for (const double candidate : {1.1, 1.25, 1.5, 2.0, 4.0}) {
    reach = candidate;
    const std::size_t beyond = std::ranges::count_if(
        runs, [&](const PredictedRun& run) { return std::abs(std::log(ratio_of(run))) > std::log(reach); });
    if (beyond * 50 <= runs.size()) break;
  }
  return {1 / reach, reach, 90, 3};
}

Html grid_of(const Axis& time, const Axis& ratio) {
  constexpr std::array ticks{
      std::pair(0.1, "0.1 s"),     std::pair(0.3, "0.3 s"),     std::pair(1.0, "1 s"),
      std::pair(3.0, "3 s"),       std::pair(10.0, "10 s"),     std::pair(30.0, "30 s"),
      std::pair(60.0, "1 min"),    std::pair(180.0, "3 min"),   std::pair(600.0, "10 min"),
      std::pair(1800.0, "30 min"), std::pair(3600.0, "1 h"),    std::pair(10800.0, "3 h"),
      std::pair(28800.0, "8 h"),   std::pair(86400.0, "1 day"), std::pair(259200.0, "3 days")};
  constexpr double least_gap_percent = 15;
  Html grid;
  double next_percent = 3;
  for (const auto& [seconds, label] : ticks) {
    const double x = time.place(seconds);
    if (x < next_percent || x > 97) continue;
    next_percent = x + least_gap_percent;
    grid += html(
        R"(<line x1="{0:.1f}%" x2="{0:.1f}%" y1="{1}%" y2="{2}%"/><text x="{0:.1f}%" y="98%">{3}</text>)", x,
        ratio.to, ratio.from, label);
  }
  for (const double power : {-1.0, -0.5, 0.0, 0.5, 1.0}) {
    const double factor = std::pow(ratio.most, power);
    grid += html(R"(<line{0} x2="100%" y1="{1:.1f}%" y2="{1:.1f}%"/>)"
                 R"(<text class=left x="-8" y="{1:.1f}%">{2:.2f}x</text>)",
                 power == 0 ? " class=axis" : "", ratio.place(factor), factor);
  }
  return grid;
}

Html plot_of(const std::vector<PredictedRun>& runs) {
  const Axis time = time_axis(runs);
  const Axis ratio = ratio_axis(runs);
  Html dots;
  for (const PredictedRun& run : runs) {
    dots += html("<circle{} cx=\"{:.1f}%\" cy=\"{:.1f}%\" r=\"3\"/>\n",
                 run.predicted_seconds.contains(run.elapsed_seconds) ? "" : " class=missed",
                 time.place(run.predicted_seconds.value), ratio.place(ratio_of(run)));
  }
  return html(
      "<figure><ul class=legend><li><i class=dot></i>within its interval</li>"
      "<li><i class=\"dot missed\"></i>outside it</li></ul>\n"
      "<svg class=plot role=img aria-label=\"Measured over predicted run time\">{}\n{}</svg>\n"
      "<figcaption class=note>Measured over predicted run time, by predicted run time, for {}. A run beyond "
      "the "
      "scale is drawn at its edge.</figcaption></figure>",
      grid_of(time, ratio), dots, counted(runs.size(), "run"));
}

}  // namespace

Section predictions_section(const protocol::AccuracyReport& report) {
  Section section{"predictions", "Prediction against outcome", "–", "not enough data"};
  if (report.sample.empty()) {
    section.body = html("<p>Not enough data: no completed run has a prediction yet.</p>");
    return section;
  }
  section.headline = as_percent(report.error);
  section.caption = report.backtest ? "median error in a backtest" : "median error";
  section.body = html(
      "<p>{} Of {} with a prediction, {} fell within their 90% interval. The median error is {}, with a bias "
      "of "
      "{}.</p>\n{}",
      report.backtest ? "Each run is predicted from those that had ended before it started."
                      : "The daemon recorded its predictions as the jobs started.",
      counted(report.predicted_runs, "run"), as_percent(report.coverage), as_percent(report.error),
      as_percent(report.bias), plot_of(report.sample));
  return section;
}

}  // namespace sadvise::command
