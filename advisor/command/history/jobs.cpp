#include "advisor/protocol/jobs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "advisor/command/command.hpp"
#include "advisor/formats/text/figures.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "advisor/formats/text/table.hpp"

namespace sadvise::command {
namespace {

/// The aligned table also says what held back a job that would have been steered. Scripts get yes or no.
std::string steered_cell(const protocol::JobRow& job, const TableStyle& style) {
  if (job.steered) return "yes";
  // A requeued run keeps the decision of its job's first start, which no longer applies to it.
  if (!style.is_aligned() || !job.decision || job.reason_code == name_of(ReasonCode::requeued)) return "no";
  if (job.decision->action == Action::shadow) return "no (shadow)";
  return job.decision->action == Action::control ? "no (control)" : "no";
}

Row row_of(const protocol::JobRow& job, const TableStyle& style) {
  return {job.id,
          job.name,
          job.user,
          job.state,
          job.nodes.empty() ? no_value : compress_hostlist(job.nodes),
          as_duration(job.elapsed_seconds),
          as_duration(job.predicted_seconds),
          steered_cell(job, style),
          std::to_string(job.hints.size()),
          job.reason_code};
}

class Jobs final : public Command {
  std::vector<Option> options() override {
    return {
        {"-j,--jobs", "IDS", "Only these jobs", into(request_.ids)},
        {"-u,--user", "USERS", "Only these users' jobs", into(request_.users)},
        {"-r,--partition", "NAMES", "Only jobs in these partitions", into(request_.partitions)},
        {"-s,--state", "STATES", "Only jobs in these states, such as CD or FAILED", into(request_.states)},
        {"-N,--nodelist", "LIST", "Only jobs that ran on any of these nodes", into(request_.nodelist)},
        {"-S,--starttime", "TIME", "Only jobs that had not ended by then", into_time(request_.since)},
        {"-E,--endtime", "TIME", "Only jobs that were submitted by then", into_time(request_.until)},
        {"-a,--allusers,-X,--allocations", "", "As for sacct, and the default here",
         [](const std::string&) {}}};
  }

  void run(Session& session) override {
    session.show(all_pages(session), [&](const protocol::JobList& list) {
      std::vector<Row> rows;
      for (const protocol::JobRow& job : list.jobs) rows.push_back(row_of(job, session));
      print_table(session,
                  {"JobID", "JobName", "User", "State", "NodeList", ">Elapsed{s}", ">Predicted{s}", "Steered",
                   ">Hints", "Reason"},
                  rows);
    });
  }

  protocol::JobList all_pages(Session& session) {
    protocol::JobList list;
    for (request_.page = 0; request_.page;) {
      const auto asked_at = std::chrono::steady_clock::now();
      protocol::JobPage page = session.ask(request_);
      std::ranges::move(page.jobs, std::back_inserter(list.jobs));
      request_.page = page.next;
      // The daemon takes 20 commands a second from a user.
      if (page.next && session.database_path.empty())
        std::this_thread::sleep_until(asked_at + std::chrono::milliseconds(50));
    }
    std::ranges::stable_sort(list.jobs, {}, &protocol::JobRow::submitted_at);
    return list;
  }

  protocol::ListJobs request_;
};

}  // namespace

std::shared_ptr<Command> jobs_command() { return std::make_shared<Jobs>(); }

}  // namespace sadvise::command
