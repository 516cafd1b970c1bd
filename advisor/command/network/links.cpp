#include <fmt/core.h>

#include <algorithm>

#include "advisor/command/command.hpp"
#include "advisor/formats/text/figures.hpp"
#include "advisor/formats/text/table.hpp"
#include "advisor/protocol/network.hpp"

namespace sadvise::command {
namespace {

/// A figure from the configuration is not shown, lest it be read as a measurement.
Row row_of(const protocol::LinkRow& link) {
  const protocol::Rate& rate = link.bandwidth;
  const bool has_rate = rate.source != Source::configured;
  const bool has_latency = link.latency_seconds.source != Source::configured;
  return {
      link.from,
      link.to,
      has_rate ? as_number(rate.mb_s) : no_value,
      has_rate && rate.mb_s > 0 ? fmt::format("{:.0f}%", 100 * rate.uncertainty_mb_s / rate.mb_s) : no_value,
      has_latency ? as_number(link.latency_seconds.value * 1e6) : no_value,
      std::string(name_of(rate.source)),
      as_age(rate.measured_at),
      as_factor(link.slowdown)};
}

std::string as_port(std::optional<std::uint32_t> port) { return port ? std::to_string(*port) : no_value; }

/// Parallel cables differ only in their ports. Those columns come last, so that the others keep their
/// positions for scripts.
void print_links(const Session& session, const std::vector<protocol::LinkRow>& links, bool with_ports) {
  Row headings{"From", "To", ">MB/s", ">Error{%}", ">Latency/us", "Source", ">Age{s}", ">Slowdown{x}"};
  if (with_ports) headings.insert(headings.end(), {">FromPort", ">ToPort", ">NominalMB/s", "Slow"});
  std::vector<Row> rows;
  for (const protocol::LinkRow& link : links) {
    Row& row = rows.emplace_back(row_of(link));
    if (!with_ports) continue;
    row.insert(row.end(), {as_port(link.from_port), as_port(link.to_port), as_number(link.nominal_mb_s),
                           link.below_peers ? "yes" : "no"});
  }
  print_table(session, headings, rows);
}

void print_switches(const Session& session, const std::vector<Health>& switches) {
  if (switches.empty()) return;
  std::vector<Row> rows;
  for (const Health& each : switches) {
    const bool is_slow = !each.slow_periods.empty() && !each.slow_periods.back().cleared_at;
    rows.push_back({each.name, std::to_string(each.runs), as_factor_interval(each.slowdown),
                    is_slow ? as_time(each.slow_periods.back().first_slow_at) : no_value,
                    std::string(name_of(each.verdict))});
  }
  print_line("");
  print_line("From the run times of jobs, with 90% intervals:");
  print_table(session, {"Switch", ">Runs", "Slowdown{x, interval}", "SlowSince", "Verdict"}, rows);
}

class Links final : public Command {
  std::vector<Option> options() override {
    return {{"-a,--all", "", "The nodes' own links too", into(request_.all)},
            {"--slow", "", "Only those that run below their peers", into(request_.slow)}};
  }

  void run(Session& session) override {
    session.show(session.ask(request_), [&](const protocol::LinkList& list) {
      const bool has_ports = std::ranges::any_of(
          list.links, [](const protocol::LinkRow& link) { return link.from_port.has_value(); });
      print_links(session, list.links, has_ports || request_.slow);
      if (!session.wants_only_rows()) print_switches(session, list.switches);
    });
  }

  protocol::ListLinks request_;
};

}  // namespace

std::shared_ptr<Command> links_command() { return std::make_shared<Links>(); }

}  // namespace sadvise::command
