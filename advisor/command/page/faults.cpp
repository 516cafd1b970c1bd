#include "advisor/command/page/sections.hpp"
#include "advisor/formats/text/table.hpp"
#include "advisor/queries/faults/fault_wording.hpp"

namespace sadvise::command {
namespace {

std::vector<Html> cells_of(const protocol::FaultRow& fault) {
  Html symptom = html("<strong>{}</strong>", queries::describe_symptom(fault));
  for (const std::string& sentence : fault.evidence)
    symptom += html("<small><bdi>{}</bdi></small>", sentence);
  return {
      html("<bdi>{}</bdi><small>{}</small>", fault.name, name_of(fault.kind)), symptom,
      html("{}<small>{} sure</small>", as_date(fault.since), queries::as_probability(fault.probability)),
      html("{}<small>{} node-hours</small>", counted(fault.jobs, "job"), as_number(fault.node_hours_lost)),
      fault.cleared_at ? html("Cleared on {}", as_date(fault.cleared_at))
                       : html("<bdi>{}</bdi>", fault.action)};
}

}  // namespace

Section faults_section(const protocol::FaultList& list, std::size_t judged_nodes) {
  constexpr std::size_t max_rows = 20;
  if (list.faults.empty() && judged_nodes == 0) {
    return {"faults", "Faults", "–", "nothing has been judged",
            html("<p>Not enough data: run <code>sadvise probe</code>, or <code>sadvise import jobs "
                 "FILE</code>.</p>")};
  }
  std::size_t lasting = 0;
  std::vector<std::vector<Html>> rows;
  for (const protocol::FaultRow& fault : list.faults) {
    lasting += fault.cleared_at ? 0 : 1;
    if (rows.size() < max_rows) rows.push_back(cells_of(fault));
  }
  const std::size_t cleared = list.faults.size() - lasting;
  Section section{"faults", "Faults", as_count(lasting),
                  cleared > 0 ? fmt::format("open, and {} cleared", as_count(cleared)) : "open"};
  section.body = rows.empty()
                     ? html("<p>No fault is known.</p>")
                     : html_table({"Part", "Symptom and evidence", ">Since", ">Hurt", "What to do"}, rows);
  if (list.faults.size() > rows.size()) {
    section.body += html("<p class=note>And {} more: <code>sadvise faults</code>.</p>",
                         as_count(list.faults.size() - rows.size()));
  }
  return section;
}

}  // namespace sadvise::command
