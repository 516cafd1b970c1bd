#include <fmt/format.h>

#include "advisor/command/command.hpp"
#include "advisor/formats/text/figures.hpp"
#include "advisor/formats/text/table.hpp"
#include "advisor/protocol/fabric.hpp"

namespace sadvise::command {
namespace {

std::string as_hops(double hops) { return fmt::format("{:.4f}", hops); }

std::string as_deadlock(const std::vector<std::string>& cycle) {
  if (cycle.empty()) return "none possible";
  return fmt::format("possible on one virtual channel, round {} > {}", fmt::join(cycle, " > "),
                     cycle.front());
}

void print_summary(const protocol::RouteReport& report) {
  print_field("Routing",
              std::string(name_of(report.routing)) + (report.root ? ", from the root " + *report.root : ""));
  print_field("Hops",
              fmt::format("{} on average between switches, {} at most; {} of the paths are shortest",
                          as_hops(report.mean_hops), report.longest_hops, as_percent(report.shortest_share)));
  if (report.mean_in_transit > 0) print_field("Relays", as_hops(report.mean_in_transit) + " a path");
  print_field("Bound", fmt::format("{} of a node's link rate, under uniform traffic",
                                   as_percent(report.throughput_bound)));
  print_field("Deadlock", as_deadlock(report.deadlock_cycle));
}

void print_section(const Session& session, const std::string& title, const Row& headings,
                   const std::vector<Row>& rows) {
  if (rows.empty()) return;
  print_line("");
  print_line(title);
  print_table(session, headings, rows);
}

const Row routing_headings{"Routing", "Root", ">Hops", ">Bound{%}", ">Gain{x}", "Deadlock"};

Row row_of(const protocol::AlternativeRouting& other) {
  return {std::string(name_of(other.routing)),
          other.root.value_or(no_value),
          as_hops(other.mean_hops),
          as_percent(other.throughput_bound),
          as_factor(other.gain),
          other.deadlock_free ? "no" : "possible"};
}

Row row_of(protocol::PathRow path) {
  for (const std::size_t index : path.in_transit) path.switches.at(index) += " (relay)";
  return {fmt::format("{}", fmt::join(path.switches, " > "))};
}

template <class Item>
std::vector<Row> rows_of(const std::vector<Item>& items) {
  std::vector<Row> rows;
  rows.reserve(items.size());
  for (const Item& item : items) rows.push_back(row_of(item));
  return rows;
}

/// For a script: the paths if it asked for them, else this routing and the others.
void print_one_table(const Session& session, const protocol::RouteReport& report) {
  if (report.paths) return print_table(session, {"Path"}, rows_of(*report.paths));
  std::vector routings = report.alternatives;
  routings.insert(routings.begin(), {report.routing, report.root, report.mean_hops, report.throughput_bound,
                                     report.deadlock_free});
  print_table(session, routing_headings, rows_of(routings));
}

void print_report(const Session& session, const protocol::RouteReport& report) {
  if (session.wants_only_rows()) return print_one_table(session, report);
  print_summary(report);
  std::vector<Row> rows;
  for (const protocol::LoadedLink& link : report.busiest_links)
    rows.push_back(
        {link.from, link.port ? std::to_string(*link.port) : no_value, link.to, as_factor(link.load)});
  print_section(session, "The busiest links, with every node sending at its full rate:",
                {"From", ">Port", "To", ">Load{x}"}, rows);
  print_section(session, "What another routing or root would gain:", routing_headings,
                rows_of(report.alternatives));
  if (report.paths) print_section(session, "The paths between switches:", {"Path"}, rows_of(*report.paths));
  if (!report.notes.empty()) print_line("");
  for (const std::string& note : report.notes) print_line(note);
}

class Routes final : public Command {
  std::vector<Option> options() override {
    return {
        {"--routing", "ROUTING",
         "updown, in-transit, in-transit-rotation, dimension-order, adaptive, imported or tree (the site's)",
         into(request_.routing)},
        {"--root", "SWITCH", "The root of up*/down*, by name or GUID (the site's, or a well-placed one)",
         into(request_.root)},
        {"--paths", "", "List the path between each pair of switches", into(request_.paths)}};
  }

  void run(Session& session) override {
    session.show(session.ask(request_),
                 [&](const protocol::RouteReport& report) { print_report(session, report); });
  }

  protocol::ReportRoutes request_;
};

}  // namespace

std::shared_ptr<Command> routes_command() { return std::make_shared<Routes>(); }

}  // namespace sadvise::command
