#include <fmt/core.h>

#include "advisor/command/command.hpp"
#include "advisor/formats/text/table.hpp"
#include "advisor/protocol/fabric.hpp"
#include "models/network/queueing/hypercube.hpp"

namespace sadvise::command {
namespace {

Option::Parse into_number(double& target) {
  return [&target](const std::string& text) {
    const auto number = parse_number(text);
    if (!number) throw Error(fmt::format("'{}' is not a number", text));
    target = *number;
  };
}

void print_report(const protocol::HypercubeReport& report) {
  if (report.saturated) {
    print_line("The network is saturated: its queues grow without end, so there is no latency to give.");
  } else {
    print_field("Unicast{cycles}", fmt::format("{:.1f} cycles", *report.unicast_cycles));
    print_field("Broadcast{cycles}", fmt::format("{:.1f} cycles", *report.broadcast_cycles));
  }
  print_field("Saturation", fmt::format("at {:.3g} messages a node and cycle", report.saturation_rate));
}

class ModelHypercube final : public Command {
  std::vector<Option> options() override {
    return {{"--dimensions", "N", "The cube has 2^N nodes", into(cube_.dimensions), true},
            {"--flits", "M", "The length of a message", into(cube_.flits), true},
            {"--channels", "V", "Virtual channels a link, at least 2", into(cube_.channels), true},
            {"--rate", "L", "Messages that a node creates each cycle", into_number(rate_), true},
            {"--broadcast-share", "B", "The share of them that are broadcasts (0)",
             into_number(cube_.broadcast_share)}};
  }

  void run(Session& session) override {
    protocol::HypercubeReport report;
    try {
      const std::optional<HypercubeLatency> latency = hypercube_latency(cube_, rate_);
      if (latency) report = {latency->unicast_cycles, latency->broadcast_cycles};
      report.saturated = !latency;
      report.saturation_rate = hypercube_saturation_rate(cube_);
    } catch (const Error& error) {
      throw UsageError(error.what());
    }
    session.show(report, print_report);
  }

  Hypercube cube_;
  double rate_ = 0;
};

}  // namespace

std::shared_ptr<Command> model_hypercube_command() { return std::make_shared<ModelHypercube>(); }

}  // namespace sadvise::command
