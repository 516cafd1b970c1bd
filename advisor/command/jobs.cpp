#include "advisor/protocol/jobs.hpp"

#include <fmt/core.h>

#include "advisor/command/commands.hpp"
#include "advisor/command/figures.hpp"
#include "advisor/command/table.hpp"
#include "advisor/formats/hostlist.hpp"

namespace sadvise::command {
namespace {

Row row_of(const protocol::JobRow& job) {
  return {job.id,
          job.name,
          job.user,
          job.state,
          job.nodes.empty() ? unknown : compress_hostlist(job.nodes),
          as_duration(job.elapsed_seconds),
          as_duration(job.predicted_seconds),
          job.steered ? "yes" : "no",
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
        {"-E,--endtime", "TIME", "Only jobs that were submitted by then", into_time(request_.until)}};
  }

  void run(Session& session) override {
    session.show(session.ask(request_), [&](const protocol::JobList& list) {
      std::vector<Row> rows;
      for (const protocol::JobRow& job : list.jobs) rows.push_back(row_of(job));
      print_table(session,
                  {"JobID", "JobName", "User", "State", "NodeList", ">Elapsed", ">Predicted", "Steered",
                   ">Hints", "Reason"},
                  rows);
    });
  }

  protocol::ListJobs request_;
};

}  // namespace

std::shared_ptr<Command> jobs_command() { return std::make_shared<Jobs>(); }

}  // namespace sadvise::command
