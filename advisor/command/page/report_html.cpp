#include <cstring>
#include <ctime>
#include <fstream>

#include "advisor/command/command.hpp"
#include "advisor/command/page/sections.hpp"
#include "advisor/formats/text/table.hpp"
#include "db/backup.hpp"

namespace sadvise::command {
namespace {

Html describe_window(const Selection& selection) {
  if (!selection.from && !selection.until) return {};
  return html(
      " Faults, variability, predictions and benefit are for the time{}{}; the rest is for all that is "
      "stored.",
      selection.from ? " from " + as_date(selection.from) : "",
      selection.until ? " until " + as_date(selection.until) : "");
}

Html describe_left_out(std::optional<UnixTime> complete_from) {
  if (!complete_from) return {};
  return html(
      " <strong>Most runs before {} are left out</strong> of that count, the variability, the "
      "predictions and the benefit. For those, give that time as <code>--endtime</code>.",
      as_time(complete_from));
}

Html subtitle_of(const protocol::Overview& overview, const Selection& selection) {
  return html("As of {}: {}, and {}{}{}.{}{}", as_date(std::time(nullptr)), counted(overview.nodes, "node"),
              counted(overview.runs, "run"),
              overview.user ? html(" of <bdi>{}</bdi> alone", *overview.user) : Html{},
              overview.runs == 0
                  ? Html{}
                  : html(" from {} to {}", as_date(overview.first_run_at), as_date(overview.last_run_at)),
              describe_left_out(overview.complete_from), describe_window(selection));
}

void save(const Html& page, const std::string& path) {
  std::ofstream file(path, std::ios::binary);
  file << page.markup;
  file.close();
  if (!file) throw Error(fmt::format("cannot write {}: {}", path, std::strerror(errno)));
}

class ReportHtml final : public Command {
  std::vector<Option> options() override {
    const auto into_path = [this](const std::string& path) {
      if (path_) throw Error("the file is given twice");
      into(path_)(path);
    };
    return {{"file", "FILE", "Where to write the page (standard output)", into_path},
            {"-o,--output", "FILE", "The same", into_path},
            {"-u,--user", "USER", "Only this user's jobs", into(selection_.user)},
            {"-S,--starttime", "TIME", "Only jobs that started then or later", into_time(selection_.from)},
            {"-E,--endtime", "TIME", "Only jobs that started before then", into_time(selection_.until)},
            {"--title", "TEXT", "The page's heading", into(title_)}};
  }

  void run(Session& session) override {
    if (path_.value_or("-") == "-") {
      if (session.json) throw UsageError("the page is not JSON; give a file for it, or leave out --json");
      return fmt::print("{}", page(session).markup);
    }
    if (db::is_sqlite_file(*path_))
      throw UsageError(fmt::format("cannot write {}: it is a database", *path_));
    save(page(session), *path_);
    session.show(protocol::Done{fmt::format("Wrote {}.", *path_)});
  }

  Html page(Session& session) const {
    const protocol::Overview overview =
        session.ask(protocol::ReportOverview{selection_.user, selection_.from, selection_.until});
    const std::string user = selection_.user.value_or("");
    return page_of(
        title_.value_or(overview.cluster.empty() ? "Cluster report" : "Report on " + overview.cluster),
        subtitle_of(overview, selection_),
        {faults_section(session.ask(protocol::ListFaults{selection_.from, selection_.until}),
                        overview.judged_nodes),
         links_section(overview.switches), suspects_section(overview),
         variability_section(
             session.ask(protocol::ReportVariability{user, selection_.from, selection_.until})),
         predictions_section(session.ask(protocol::ReportAccuracy{selection_, /*with_sample=*/true})),
         benefit_section(session.ask(protocol::ReportBenefit{selection_}),
                         session.ask(protocol::ReportRegressions{user}))});
  }

  std::optional<std::string> path_;
  Selection selection_;
  std::optional<std::string> title_;
};

}  // namespace

std::shared_ptr<Command> report_html_command() { return std::make_shared<ReportHtml>(); }

}  // namespace sadvise::command
