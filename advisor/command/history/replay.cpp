#include <fmt/core.h>

#include "advisor/command/command.hpp"
#include "advisor/command/with_progress_bar.hpp"
#include "advisor/formats/text/figures.hpp"
#include "advisor/formats/text/table.hpp"
#include "advisor/protocol/experiments.hpp"
#include "models/core/plural.hpp"

namespace sadvise::command {
namespace {

void print(const Session& session, const protocol::Replayed& replay) {
  using protocol::ReplayRow;
  std::vector<Row> rows;
  const auto add = [&](const std::string& label, auto figure, auto as_text) {
    rows.push_back(
        labelled_row(session, label, {as_text(replay.best_fit.*figure), as_text(replay.advised.*figure)}));
  };
  const auto as_count = [](std::size_t count) { return std::to_string(count); };
  const auto as_seconds = [](double seconds) { return as_duration(seconds); };
  add("Jobs", &ReplayRow::jobs, as_count);
  add("Started at once", &ReplayRow::started_at_once, as_count);
  add("Steered", &ReplayRow::steered, as_count);
  add("Allreduce of 1 MiB, mean{s}", &ReplayRow::communication_seconds, as_seconds);
  add("Jobs on a suspect{%}", &ReplayRow::exposed_jobs, as_percent);
  add("Node time on a suspect{%}", &ReplayRow::exposed_node_time, as_percent);
  add("Mean wait{s}", &ReplayRow::mean_wait_seconds, as_seconds);
  add("Node-hours", &ReplayRow::node_hours, as_number);
  add("Utilisation{%}", &ReplayRow::utilisation, as_percent);
  add("Useful utilisation{%}", &ReplayRow::useful_utilisation, as_percent);
  print_table(session, {"Simulated", ">BestFit", ">Advised"}, rows);
  if (session.wants_only_rows()) return;
  print_line("Nothing here is measured. Useful utilisation counts each job at its time on healthy nodes.");
  print_line("One-node jobs that shared a node count as one.");
  if (replay.left_out > 0)
    print_line(fmt::format("Left out {} on nodes that the topology does not join.",
                           quantity(replay.left_out, "run")));
}

class Replay final : public Command {
  std::vector<Option> options() override {
    return {
        {"--selector", "", "With the selector at every start, instead of leases", into(request_.selector)},
        {"--suspect-tier", "", "With the suspect tier as well as leases", into(request_.suspect_tier)},
        {"--load", "PERCENT", "Draw the submissions together or apart to this load (as recorded)",
         [this](const std::string& text) { request_.load = parse_percent(text, 1000); }}};
  }

  void run(Session& session) override {
    if (request_.selector && request_.suspect_tier)
      throw UsageError("give --selector or --suspect-tier, not both");
    session.show(with_progress_bar("Replaying", [&] { return session.ask(request_); }),
                 [&](const protocol::Replayed& replay) { print(session, replay); });
  }

  protocol::RunReplay request_;
};

}  // namespace

std::shared_ptr<Command> replay_command() { return std::make_shared<Replay>(); }

}  // namespace sadvise::command
