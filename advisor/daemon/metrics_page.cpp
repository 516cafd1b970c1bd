#include "advisor/daemon/metrics_page.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "advisor/formats/text/text.hpp"
#include "advisor/queries/faults/fault_rows.hpp"
#include "advisor/queries/network/node_rows.hpp"

namespace sadvise::daemon {
namespace {

class Page {
 public:
  /// The samples that follow belong to it.
  void family(std::string_view name, std::string_view type, std::string_view help) {
    name_ = fmt::format("sadvise_{}", name);
    text_ += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name_, help, type);
  }

  /// `rest` follows the family's name: a suffix, labels in braces, or both.
  void sample(std::string_view rest, double value) { text_ += fmt::format("{}{} {}\n", name_, rest, value); }

  void gauge(std::string_view name, std::string_view help, std::optional<double> value) {
    family(name, "gauge", help);
    if (value) sample("", *value);
  }

  void counter(std::string_view name, std::string_view help, double value) {
    family(name, "counter", help);
    sample("", value);
  }

  const std::string& text() const { return text_; }

 private:
  std::string name_;
  std::string text_;
};

double resident_bytes() {
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * getpagesize();
}

void add_state(Page& page, const jobs::JobService& service) {
  const auto config = service.settings.present();
  page.family("info", "gauge", "The daemon's release and the site's mode.");
  page.sample(fmt::format(R"({{version="{}",mode="{}"}})", SADVISE_VERSION, name_of(config->policy.mode)), 1);
  page.gauge("start_time_seconds", "When the daemon started.", service.started_at);
  page.gauge("resident_memory_bytes", "The daemon's memory.", resident_bytes());
  page.gauge("enabled", "0 if every partition is in mode off, so that the plugin does not ask.",
             !config->off_everywhere());
  page.gauge("paused", "1 during a pause.", service.pause.order().has_value());
  page.gauge("reload_failed", "1 if the last reload was refused.", service.settings.last_reload_failed());
  page.gauge("slurm_reachable", "1 if slurmctld answers.", service.monitor.latest() != nullptr);
  page.gauge("hints_directory_failing", "1 if hints and verdicts cannot be written.",
             service.hints_problem().has_value());
  page.gauge("can_set_weights", "1 if the privileged child runs.", service.weights.can_be_set());
}

void add_database_status(Page& page, const jobs::JobService& service) {
  const jobs::DatabaseStatus database_status = service.database_status();
  std::error_code failure;
  const std::uintmax_t bytes = std::filesystem::file_size(service.settings.present()->database, failure);
  page.gauge("database_bytes", "The size of the database.",
             failure ? std::nullopt : std::optional<double>(bytes));
  page.gauge("database_failing", "1 if the last events of jobs could not be stored.",
             database_status.problem.has_value());
  page.gauge("spool_backlog_notes", "Events of jobs that are not in the database yet.",
             service.records.backlog());
  page.gauge("last_backup_time_seconds", "When the last backup was made, or 0.",
             database_status.backed_up_at.value_or(0));
  page.gauge("database_missing_time_seconds",
             "When the daemon last found its database gone and began afresh, or 0.",
             database_status.found_missing_at.value_or(0));
  page.family("lost_records", "gauge", "What could not be stored, by kind.");
  for (const auto& [kind, count] : database_status.losses)
    page.sample(fmt::format(R"({{kind="{}"}})", name_of(kind)), count);
}

void add_counts(Page& page, const jobs::Metrics::Counts& counts) {
  page.family("requests_total", "counter", "Requests, by kind and result.");
  for (const auto& [series, count] : counts.requests)
    page.sample(fmt::format(R"({{request="{}",result="{}"}})", get<0>(series), get<1>(series)), count);
  page.family("decisions_total", "counter", "Decisions, by mechanism, action and reason.");
  for (const auto& [series, count] : counts.decisions)
    page.sample(fmt::format(R"({{mechanism="{}",action="{}",reason="{}"}})", get<0>(series), get<1>(series),
                            get<2>(series)),
                count);
  page.family("answer_seconds", "histogram", "The daemon's time to answer the plugin.");
  for (std::size_t bucket = 0; bucket < jobs::Metrics::bucket_seconds.size(); ++bucket)
    page.sample(fmt::format(R"(_bucket{{le="{}"}})", jobs::Metrics::bucket_seconds[bucket]),
                counts.answers_within[bucket]);
  page.sample(R"(_bucket{le="+Inf"})", counts.answers);
  page.sample("_sum", counts.answer_seconds);
  page.sample("_count", counts.answers);
  page.counter("late_answers_total", "Answers that the plugin had stopped waiting for.", counts.late_answers);
  page.counter("parallel_jobs_total", "Jobs on several nodes that have ended.", counts.parallel_jobs);
}

void add_unasked_jobs(Page& page, const jobs::UnaskedJobs::Counts& counts) {
  page.counter("submitted_jobs_total", "New jobs on several nodes that Slurm has shown.", counts.jobs);
  page.counter("unasked_jobs_total", "Those of them whose question did not reach the daemon.",
               counts.unasked);
}

void add_selector(Page& page, const jobs::SelectorState& selector) {
  const auto [starts, decided, moved, missed] = selector.counts();
  page.gauge("selector_connected", "1 if the selector in slurmctld reports.",
             selector.is_connected(Clock::now()));
  page.counter("selector_starts_total", "Job starts that the selector has seen.", starts);
  page.counter("selector_decided_total", "Those on which the daemon decided in time.", decided);
  page.counter("selector_moved_total", "Those that got other nodes than Slurm's own choice.", moved);
  page.counter("selector_missed_total", "Those that needed a decision and got none.", missed);
}

/// A name comes from a file or from Slurm, and may hold anything.
std::string as_label(const std::string& text) {
  std::string label;
  for (const char letter : printable(text))
    label.append(letter == '"' || letter == '\\' ? "\\" : "").push_back(letter);
  return label;
}

void add_faults(Page& page, const Model& model) {
  // A failed switch can make all its nodes suspect at once, and each series is an alert.
  constexpr std::size_t max_series = 100;
  const std::vector<protocol::FaultBrief> faults = queries::lasting_faults(model);
  page.family("faults", "gauge", "Faults that last, by kind of part.");
  for (const PartKind kind : {PartKind::node, PartKind::link, PartKind::network_switch})
    page.sample(fmt::format(R"({{kind="{}"}})", name_of(kind)),
                std::ranges::count(faults, kind, &protocol::FaultBrief::kind));
  page.family("fault_since_time_seconds", "gauge", "When each of the worst faults first showed.");
  for (const protocol::FaultBrief& fault : std::span(faults).first(std::min(faults.size(), max_series))) {
    page.sample(fmt::format(R"({{kind="{}",name="{}",symptom="{}"}})", name_of(fault.kind),
                            as_label(fault.name), name_of(fault.symptom)),
                fault.since);
  }
}

void add_model(Page& page, const Model& model) {
  const std::vector<protocol::NodeRow> nodes = queries::node_rows(model, queries::known_nodes(model));
  page.family("nodes", "gauge", "Nodes, by verdict.");
  for (const Verdict verdict : {Verdict::healthy, Verdict::suspect, Verdict::unknown})
    page.sample(fmt::format(R"({{verdict="{}"}})", name_of(verdict)),
                std::ranges::count(nodes, verdict, &protocol::NodeRow::verdict));
  std::vector<UnixTime> times;
  for (const protocol::NodeRow& node : nodes) {
    if (node.bandwidth.measured_at) times.push_back(*node.bandwidth.measured_at);
  }
  page.gauge("unmeasured_nodes", "Nodes whose network was never measured.", nodes.size() - times.size());
  page.gauge("oldest_measurement_time_seconds", "When the stalest measured node was measured.",
             times.empty() ? std::nullopt : std::optional<double>(std::ranges::min(times)));
  const Accuracy accuracy = recorded_accuracy(model.history());
  const auto if_predicted = [&](double value) {
    return accuracy.predicted_runs > 0 ? std::optional(value) : std::nullopt;
  };
  page.gauge("prediction_error_ratio", "The median error of predicted run times, as a share.",
             if_predicted(accuracy.error));
  page.gauge("prediction_coverage_ratio", "The share of runs within their predicted 90% interval.",
             if_predicted(accuracy.coverage));
}

}  // namespace

std::string MetricsPage::model_part(const std::shared_ptr<const Model>& model) {
  const std::scoped_lock lock(mutex_);
  if (model_.lock() != model) {
    Page page;
    add_model(page, *model);
    add_faults(page, *model);
    model_part_ = page.text();
    model_ = model;
  }
  return model_part_;
}

std::string MetricsPage::render(const jobs::JobService& service, const std::shared_ptr<const Model>& model) {
  Page page;
  add_state(page, service);
  add_database_status(page, service);
  add_counts(page, service.metrics.counts());
  add_unasked_jobs(page, service.unasked_jobs.total());
  add_selector(page, service.selector);
  return page.text() + model_part(model);
}

}  // namespace sadvise::daemon
