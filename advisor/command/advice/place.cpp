#include <fmt/core.h>

#include <algorithm>

#include "advisor/command/command.hpp"
#include "advisor/formats/text/csv.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "advisor/formats/text/table.hpp"
#include "advisor/protocol/advice.hpp"

namespace sadvise::command {
namespace {

Row row_of(const std::string& label, const protocol::PlacementRow& placement) {
  std::vector<std::string> in_order = placement.nodes;
  in_order.erase(std::unique(in_order.begin(), in_order.end()), in_order.end());
  return {label, as_duration(placement.predicted_seconds, placement.uncertainty_seconds),
          std::to_string(placement.leaves),
          placement.suspects.empty() ? no_value : compress_hostlist(placement.suspects),
          compress_hostlist(in_order)};
}

class Place final : public Command {
  std::vector<Option> options() override {
    return {{"--nodes", "K", "How many nodes", into(request_.nodes), true},
            {"--tasks-per-node", "T", "Ranks on each (1)", into(request_.tasks_per_node)},
            {"--among", "LIST", "The nodes to choose from (all)", into(request_.among)},
            {"--pattern", "P", "allreduce (the default), alltoall, bcast, allgather, ring or halo3d",
             into(pattern_)},
            {"--traffic", "CSV", "Bytes between ranks, a row for each sender, in place of a pattern",
             into(traffic_path_)},
            {"--bytes", "B", "The pattern's size (1M)",
             [this](const std::string& text) { request_.bytes = parse_bytes(text); }},
            {"--level", "LEVEL", "exact (the default) moves only whole nodes; fast regroups ranks",
             into(request_.level)}};
  }

  void run(Session& session) override {
    if (pattern_ && !traffic_path_.empty()) throw UsageError("give --pattern or --traffic, not both");
    request_.pattern = pattern_.value_or(request_.pattern);
    if (!traffic_path_.empty()) request_.traffic = read_text_file(traffic_path_);
    if (request_.traffic) check_table_size(*request_.traffic);
    session.show(session.ask(request_), [&](const protocol::Placed& placed) {
      print_table(session, {"Choice", ">Predicted{s, error}", ">Leaves", "Suspect", "Nodes in rank order"},
                  {row_of("advised", placed), row_of("best fit", placed.baseline)});
      if (session.wants_only_rows()) return;
      const std::string traffic =
          request_.traffic ? "the traffic"
                           : fmt::format("one {} of {}", name_of(request_.pattern), as_size(request_.bytes));
      print_line(placed.clear_gain && placed.predicted_seconds > 0
                     ? fmt::format("Predicted gain for {}: {}.", traffic,
                                   as_factor(placed.baseline.predicted_seconds / placed.predicted_seconds))
                     : fmt::format("For {}, nothing clearly beats Slurm's best fit.", traffic));
    });
  }

  protocol::Place request_;
  std::optional<Pattern> pattern_;
  std::string traffic_path_;
};

}  // namespace

std::shared_ptr<Command> place_command() { return std::make_shared<Place>(); }

}  // namespace sadvise::command
