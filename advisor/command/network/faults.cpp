#include "advisor/protocol/faults.hpp"

#include <limits>

#include "advisor/command/command.hpp"
#include "advisor/formats/text/table.hpp"
#include "advisor/queries/faults/fault_wording.hpp"

namespace sadvise::command {
namespace {

void print_fault_table(const Session& session, const protocol::FaultList& list, bool with_cleared) {
  Row headings{"Kind", "Name", "Symptom", ">Slowdown{x}", "Since", ">Sure{%}", ">Jobs", ">NodeHoursLost"};
  if (with_cleared) headings.emplace_back("Cleared");
  if (session.wants_only_rows()) headings.insert(headings.end(), {"Evidence", "Action"});
  std::vector<Row> rows;
  for (const protocol::FaultRow& fault : list.faults) {
    Row& row = rows.emplace_back(Row{std::string(name_of(fault.kind)), fault.name,
                                     std::string(name_of(fault.symptom)), as_factor(fault.slowdown),
                                     as_time(fault.since), queries::as_probability(fault.probability),
                                     std::to_string(fault.jobs), as_number(fault.node_hours_lost)});
    if (with_cleared) row.push_back(as_time(fault.cleared_at));
    if (!session.wants_only_rows()) continue;
    std::string evidence;
    for (const std::string& sentence : fault.evidence) evidence += (evidence.empty() ? "" : "; ") + sentence;
    row.insert(row.end(), {evidence, fault.action});
  }
  print_table(session, headings, rows);
}

void print_evidence(const protocol::FaultRow& fault) {
  print_line("");
  print_line(queries::describe_fault(fault));
  for (const std::string& sentence : fault.evidence)
    print_field(&sentence == &fault.evidence.front() ? "  Evidence" : "", sentence);
  if (!fault.cleared_at) print_field("  Next", fault.action);
}

class Faults final : public Command {
  std::vector<Option> options() override {
    return {{"-a,--all", "", "Those that were cleared too", into(all_)},
            {"-S,--starttime", "TIME", "Those that were cleared then or later too",
             into_time(request_.cleared_since)},
            {"-E,--endtime", "TIME", "Only those that began before then", into_time(request_.until)}};
  }

  void run(Session& session) override {
    if (all_ && !request_.cleared_since) request_.cleared_since = std::numeric_limits<UnixTime>::min();
    session.show(session.ask(request_), [&](const protocol::FaultList& list) {
      if (list.faults.empty() && !session.wants_only_rows())
        return print_line("No fault is known. `sadvise nodes` shows which nodes have been judged.");
      print_fault_table(session, list, request_.cleared_since.has_value());
      if (session.wants_only_rows()) return;
      for (const protocol::FaultRow& fault : list.faults) print_evidence(fault);
    });
  }

  protocol::ListFaults request_;
  bool all_ = false;
};

}  // namespace

std::shared_ptr<Command> faults_command() { return std::make_shared<Faults>(); }

}  // namespace sadvise::command
