#include "advisor/protocol/jobs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <thread>
#include <utility>

#include "advisor/command/command.hpp"
#include "advisor/command/history/sorted_texts.hpp"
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

/// The job as it stands in the list of an indented JobList.
std::string as_json_item(protocol::JobRow job) {
  protocol::JobList list;
  list.jobs.push_back(std::move(job));
  const std::string json = protocol::encode(list, /*indented=*/true);
  const std::size_t start = json.find("[\n") + 2;
  return json.substr(start, json.rfind("\n  ]") - start);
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

  void run(Session& session) override { session.json ? print_json(session) : print_rows(session); }

  void print_rows(Session& session) {
    std::multimap<UnixTime, Row> by_submission;
    for_each_page(session, [&](const std::vector<protocol::JobRow>& jobs) {
      for (const protocol::JobRow& job : jobs) by_submission.emplace(job.submitted_at, row_of(job, session));
    });
    std::vector<Row> rows;
    rows.reserve(by_submission.size() + 1);
    for (auto& [submitted_at, row] : by_submission) rows.push_back(std::move(row));
    print_table(session,
                {"JobID", "JobName", "User", "State", "NodeList", ">Elapsed{s}", ">Predicted{s}", "Steered",
                 ">Hints", "Reason"},
                std::move(rows));
  }

  /// Prints a JobList, and holds only one page of it in memory.
  void print_json(Session& session) {
    SortedTexts items;
    for_each_page(session, [&](std::vector<protocol::JobRow> jobs) {
      std::vector<SortedTexts::Entry> batch;
      batch.reserve(jobs.size());
      for (protocol::JobRow& job : jobs) batch.push_back({job.submitted_at, as_json_item(std::move(job))});
      items.add_batch(std::move(batch));
    });
    const std::string empty = protocol::encode(protocol::JobList{}, /*indented=*/true);
    const std::size_t list_end = empty.find(']');
    fmt::print("{}", empty.substr(0, list_end));
    bool is_first = true;
    items.for_each([&](const std::string& item) {
      fmt::print("{}\n{}", std::exchange(is_first, false) ? "" : ",", item);
    });
    fmt::print("{}{}\n", is_first ? "" : "\n  ", empty.substr(list_end));
  }

  /// Pages come in the order in which their jobs were stored.
  void for_each_page(Session& session, const std::function<void(std::vector<protocol::JobRow>)>& take) {
    for (request_.page = 0; request_.page;) {
      const auto asked_at = std::chrono::steady_clock::now();
      protocol::JobPage page = session.ask(request_);
      take(std::move(page.jobs));
      request_.page = page.next;
      // The daemon takes 20 commands a second from a user.
      if (page.next && session.database_path.empty())
        std::this_thread::sleep_until(asked_at + std::chrono::milliseconds(50));
    }
  }

  protocol::ListJobs request_;
};

}  // namespace

std::shared_ptr<Command> jobs_command() { return std::make_shared<Jobs>(); }

}  // namespace sadvise::command
