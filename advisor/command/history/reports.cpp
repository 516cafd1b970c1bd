#include "advisor/command/command.hpp"
#include "advisor/queries/reports/report.hpp"

namespace sadvise::command {

namespace {

class ShowReport final : public Command {
 public:
  explicit ShowReport(const queries::Report& report) : report_(report) {}

 private:
  std::vector<Option> options() override {
    std::vector<Option> all{{"-u,--user", "USER", "Only this user's jobs", into(selection_.user)}};
    if (report_.takes_period) {
      all.push_back(
          {"-S,--starttime", "TIME", "Only jobs that started then or later", into_time(selection_.from)});
      all.push_back(
          {"-E,--endtime", "TIME", "Only jobs that started before then", into_time(selection_.until)});
    }
    return all;
  }

  void run(Session& session) override {
    if (selection_.from && selection_.until && *selection_.from > *selection_.until)
      throw UsageError("--starttime lies after --endtime");
    const std::string reply =
        session.transport()(std::string(report_.route.path), report_.encode_request(selection_));
    session.json ? Session::print_raw(report_.as_json(reply)) : report_.print(reply, session);
  }

  const queries::Report& report_;
  Selection selection_;
};

}  // namespace

std::vector<CommandEntry> report_commands() {
  std::vector<CommandEntry> entries;
  for (const queries::Report& report : queries::all_reports())
    entries.push_back({"report " + report.name, report.summary, std::make_shared<ShowReport>(report)});
  return entries;
}

}  // namespace sadvise::command
