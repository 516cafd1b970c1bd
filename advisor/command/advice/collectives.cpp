#include <fmt/core.h>

#include "advisor/command/command.hpp"
#include "advisor/formats/text/table.hpp"
#include "advisor/protocol/advice.hpp"

namespace sadvise::command {
namespace {

std::string as_segment(std::uint32_t bytes) { return bytes == 0 ? no_value : as_size(bytes); }

void print_choices(const Session& session, const protocol::Choices& reply) {
  std::vector<Row> rows;
  for (const protocol::ChoiceRow& choice : reply.choices) {
    rows.push_back({std::string(name_of(choice.collective)), as_size(choice.min_bytes), choice.algorithm,
                    as_segment(choice.segment_bytes), as_size(choice.at_bytes),
                    as_duration(choice.predicted_seconds, choice.uncertainty_seconds),
                    as_duration(choice.default_seconds), choice.reason.text});
  }
  print_table(session,
              {"Collective", ">From{B}", "Algorithm", ">Segment{B}", ">At{B}", ">Predicted{s, error}",
               ">Default{s}", "Evidence"},
              rows);
}

void print_runners_up(const Session& session, const protocol::ChoiceRow& choice) {
  std::vector<Row> rows;
  for (const protocol::RunnerUpRow& other : choice.runners_up) {
    rows.push_back({other.algorithm + (other.algorithm == choice.default_algorithm ? " (the default's)" : ""),
                    as_segment(other.segment_bytes),
                    as_duration(other.predicted_seconds, other.uncertainty_seconds),
                    std::to_string(other.timings)});
  }
  if (rows.empty()) return;
  const bool needs_fast = choice.reason.code == ReasonCode::no_safe_algorithm;
  print_line("");
  print_table(
      session,
      {needs_fast ? "With --level fast" : "Runner-up", ">Segment{B}", ">Predicted{s, error}", ">Timings"},
      rows);
}

void print_preload(const Session& session, const protocol::Choices& reply) {
  std::vector<Row> rows;
  for (const protocol::PreloadRow& row : reply.preload) {
    rows.push_back({row.algorithm, as_size(row.min_bytes), as_segment(row.segment_bytes),
                    as_duration(row.predicted_seconds), as_duration(row.library_seconds)});
  }
  print_line("");
  if (rows.empty()) return print_line("The preload leaves every broadcast to the library.");
  print_table(session, {"Preloaded bcast", ">From{B}", ">Segment{B}", ">Predicted{s}", ">Library{s}"}, rows);
}

class Collectives final : public Command {
  std::vector<Option> options() override {
    return {
        {"-N,--nodelist", "LIST", "The nodes, in rank order", into(request_.nodelist), true},
        {"--tasks-per-node", "T", "Ranks on each (1)", into(request_.tasks_per_node)},
        {"--collective", "C", "Only this collective", into(request_.collective)},
        {"--bytes", "B", "Only this size; with --collective, the runners-up are shown too",
         [this](const std::string& text) { request_.bytes = parse_bytes(text); }},
        {"--only", "A,B", "Only these algorithms compete with the default", into(request_.only)},
        {"--level", "LEVEL", "exact or fast (the site's)", into(request_.level)},
        {"--mpi", "LIBRARY", "The library (the site's first)", into_library(request_.library)},
        {"--preload", "", "Also the broadcast at every size, in a table of its own", into(request_.preload)}};
  }

  void run(Session& session) override {
    session.show(session.ask(request_), [&](const protocol::Choices& reply) {
      print_choices(session, reply);
      if (request_.bytes && reply.choices.size() == 1) print_runners_up(session, reply.choices.front());
      if (request_.preload) print_preload(session, reply);
    });
  }

  protocol::ChooseCollectives request_;
};

}  // namespace

std::shared_ptr<Command> collectives_command() { return std::make_shared<Collectives>(); }

}  // namespace sadvise::command
