#include <fmt/core.h>

#include <cmath>
#include <cstring>
#include <ctime>
#include <fstream>
#include <future>
#include <utility>

#include "advisor/command/command.hpp"
#include "advisor/command/network/progress_bar.hpp"
#include "advisor/formats/accounting/job_lines.hpp"
#include "advisor/formats/accounting/sacct.hpp"
#include "advisor/formats/text/table.hpp"
#include "advisor/protocol/jobs.hpp"
#include "advisor/queries/network/measurements.hpp"
#include "models/core/plural.hpp"
#include "models/core/progress.hpp"

namespace sadvise::command {
namespace {

/// About 20,000 jobs: one transaction, which keeps the daemon's own writing waiting for a tenth of a second.
constexpr std::size_t batch_bytes = std::size_t{2} << 20U;
/// The share of the progress bar for reading the file. The rest is for fitting the history afterwards.
constexpr double reading_share = 0.6;
/// Two hosts' clocks may differ by this much.
constexpr UnixTime clock_tolerance_seconds = 300;

void warn_of_zone(std::size_t runs, std::string_view finding) {
  if (runs == 0) return;
  fmt::print(stderr,
             "sadvise: warning: the dump has {} {}; an import was probably made in another time zone than "
             "sacct's, so set TZ to that one, as in TZ=Europe/Berlin\n",
             quantity(runs, "run"), finding);
}

void print_import(const protocol::JobImport& import) {
  print_line(fmt::format(
      "Read {}: {}, {} known already{}.", quantity(import.rows, "row"), quantity(import.added, "new job"),
      import.known,
      import.completed > 0 ? fmt::format(", {} whose end had been missed", import.completed) : ""));
  for (const auto& [kind, count] : import.skipped) {
    print_line(fmt::format("Skipped {}: {}.", count, explanation_of(parse_named<Skip>(kind))));
  }
  for (const std::string& problem : import.problems) print_line("  " + problem);
  const protocol::HistorySummary& history = import.history;
  const std::string suspects = queries::describe_suspects(history.suspects, {}, history.suspect_switches);
  print_line(fmt::format("The history holds {}, with {}. {}", quantity(history.runs, "run"),
                         quantity(history.workloads, "repeated workload"),
                         suspects.empty() ? "Suspect: none." : suspects));
  if (history.fitted_runs < history.runs)
    print_line(fmt::format("It is fitted to {} of the latest runs.", history.fitted_runs));
}

class ImportJobs final : public Command {
  std::vector<Option> options() override {
    return {{"file", "FILE", "The file, or - for standard input", into(path_), true}};
  }

  void run(Session& session) override {
    const std::filesystem::path path = path_ == "-" ? "/dev/stdin" : path_;
    std::ifstream file(path, std::ios::binary);
    if (!file) throw Error(fmt::format("cannot read {}: {}", path_, std::strerror(errno)));
    if (std::filesystem::is_directory(path))
      throw Error(fmt::format("cannot read {}: it is a directory", path_));
    import(session, file, std::filesystem::is_regular_file(path) ? std::filesystem::file_size(path) : 0);
    warn_of_zone(future_runs_, "with an end in the future");
    warn_of_zone(runs_in_other_zone_, "stored already with shifted times, which stay");
    session.show(result_, print_import);
    if (!result_.problems.empty() && result_.added + result_.completed + result_.known == 0) {
      throw Error("no job could be imported: " + result_.problems.front());
    }
  }

  void import(Session& session, std::istream& file, std::uintmax_t file_bytes) {
    // The bar appears with the first job, so that a file with the wrong header prints only its error.
    std::optional<ProgressBar> progress;
    const SacctSummary summary = read_sacct(file, path_, [&](SacctJob&& job, std::uint64_t bytes_read) {
      if (!progress) progress.emplace("Importing");
      if (job.started_at + std::llround(job.elapsed_seconds) > std::time(nullptr) + clock_tolerance_seconds)
        ++future_runs_;
      if (batch_.lines.empty()) batch_.lines.reserve(2 * batch_bytes);
      append_job_line(std::move(job), batch_.lines);
      if (batch_.lines.size() < batch_bytes) return;
      send(session);
      progress->show(reading_share * static_cast<double>(bytes_read), static_cast<double>(file_bytes));
    });
    send(session);
    await_batch();
    if (progress) progress->show(reading_share, 1);
    const ProgressObserver fitting([&](double share) {
      if (progress) progress->show(reading_share + share * (1 - reading_share), 1);
    });
    result_.history = session.ask(protocol::Learn{});
    if (progress) progress->show(1, 1);

    result_.rows = summary.rows;
    result_.problems = summary.problems;
    for (const auto& [kind, count] : summary.skipped) result_.skipped.emplace(name_of(kind), count);
  }

  /// The next batch is read while this one is stored.
  void send(Session& session) {
    await_batch();
    storing_ = std::async(std::launch::async, [&session, batch = std::exchange(batch_, {})] {
      const ProgressObserver no_second_bar([](double) {});
      return session.ask(batch);
    });
  }

  void await_batch() {
    if (!storing_.valid()) return;
    const protocol::StoredJobs stored = storing_.get();
    result_.added += stored.added;
    result_.completed += stored.completed;
    result_.known += stored.known;
    runs_in_other_zone_ += stored.in_other_zone;
  }

  std::string path_;
  protocol::ImportJobs batch_;
  std::future<protocol::StoredJobs> storing_;
  protocol::JobImport result_;
  std::size_t future_runs_ = 0;
  std::size_t runs_in_other_zone_ = 0;
};

}  // namespace

std::shared_ptr<Command> import_jobs_command() { return std::make_shared<ImportJobs>(); }

}  // namespace sadvise::command
