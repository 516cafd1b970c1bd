#include "advisor/learn/model_store.hpp"

#include <future>

#include "advisor/learn/history_fitter.hpp"
#include "advisor/learn/profiles.hpp"
#include "advisor/learn/stored_runs.hpp"
#include "models/network/fit/readings.hpp"
#include "models/statistics/history_findings.hpp"

namespace sadvise {
namespace {

/// A dead cable has no measured rate, and would otherwise be priced like its peers.
void mark_dead_cables(const std::vector<Finding>& findings, Cluster& cluster) {
  for (const Finding& finding : findings) {
    if (finding.cleared_at || finding.kind == PartKind::node || !carries_nothing(finding)) continue;
    for (LinkId id = 0; id < cluster.links().size(); ++id) {
      const Link& link = cluster.links()[id];
      const bool is_dead = finding.kind == PartKind::link ? finding.link == upward_link(cable_of(id))
                                                          : cluster.name_of(link.from) == finding.name ||
                                                                cluster.name_of(link.to) == finding.name;
      if (is_dead) cluster.link(id).seconds_per_byte.value *= max_slowdown;
    }
  }
}

/// Merges every kind of evidence, and marks the result in the network.
void derive_faults(Model& model) {
  const std::vector<Finding>& stragglers = model.history_model->straggler_findings;
  std::vector<Finding> findings = history_findings(model.history());
  findings.insert(findings.end(), model.network_findings.begin(), model.network_findings.end());
  findings.insert(findings.end(), model.group_findings.begin(), model.group_findings.end());
  findings.insert(findings.end(), stragglers.begin(), stragglers.end());
  model.faults = merge_findings(std::move(findings));
  if (model.measured) {
    Network marked = *model.measured;
    mark_dead_cables(model.network_findings, marked.cluster);
    mark_faulty_nodes(model.group_findings, marked.cluster);
    mark_faulty_nodes(stragglers, marked.cluster);
    mark_slow_nodes(model.history(), marked.cluster);
    model.network = std::make_shared<const Network>(std::move(marked));
  }
}

std::shared_ptr<const Model> with_past_history(Model model, HistoryModel past) {
  past.straggler_findings = model.history_model->straggler_findings;
  model.history_model = std::make_shared<const HistoryModel>(std::move(past));
  derive_faults(model);
  return std::make_shared<const Model>(std::move(model));
}

}  // namespace

const Network& Model::require_network() const {
  if (!network)
    throw Error("there is no topology yet; give one with `sadvise import topology FILE`", Fault::not_found);
  return *network;
}

ModelStore::ModelStore(Config config, db::Database& database, const HistoryLimits& limits)
    : config_(std::move(config)),
      database_(database),
      limits_(limits),
      history_fitter_(std::make_unique<HistoryFitter>(database, limits)) {}

ModelStore::~ModelStore() = default;

std::shared_ptr<const Model> ModelStore::model() {
  auto known = present();
  return known ? known : learned_model();
}

std::shared_ptr<const Model> ModelStore::learned_model() {
  if (!has_learned_) {
    const std::scoped_lock one_at_a_time(learning_);
    if (!has_learned_) learn();
  }
  return present();
}

std::shared_ptr<const Model> ModelStore::judged_model() {
  const auto has_unjudged_runs = [&] { return learned_model()->history().has_unjudged_runs(); };
  while (has_unjudged_runs() && !review_history()) {
  }
  return present();
}

std::shared_ptr<const Model> ModelStore::model_of(const Selection& period) {
  auto model = learned_model();
  const LogExtent& extent = model->history().log().extent();
  if (!period.until || *period.until > extent.last_start || !extent.complete_from(period.from)) return model;
  return with_past_history(*model, history_fitter_->fit_past(*model, {*period.until}));
}

std::shared_ptr<const Model> ModelStore::model_of(const std::vector<JobRecord>& jobs) {
  auto model = learned_model();
  std::vector<db::JobRow> left_out;
  db::RunKey latest = db::before_all_runs;
  for (const JobRecord& job : jobs) {
    if (!job.started_at || !job.elapsed_seconds) continue;
    if (!model->history().log().extent().is_complete_at(*job.started_at)) left_out.push_back(job.row);
    latest = std::max(latest, {*job.started_at, job.row});
  }
  if (left_out.empty()) return model;
  const RunBudget later_runs{limits_.latest_runs.runs / 4, limits_.latest_runs.nodes / 4};
  const db::RunKey end = StoredRuns(database_, nullptr).following(latest, later_runs).end();
  return with_past_history(*model, history_fitter_->fit_past(*model, end, left_out));
}

void ModelStore::refit() {
  const std::scoped_lock one_at_a_time(fitting_);
  const auto last = present();
  if (!last) return;
  Model next = fit_network(config_, database_);
  next.history_model = last->history_model;
  publish(std::move(next));
}

void ModelStore::reconfigure(const Config& config) {
  const std::scoped_lock one_at_a_time(fitting_);
  Model next = fit_network(config, database_);
  if (const auto last = present()) next.history_model = last->history_model;
  config_ = config;
  publish(std::move(next));
}

void ModelStore::start_without_history() {
  const std::scoped_lock one_at_a_time(fitting_);
  if (!present()) publish(fit_network(config_, database_));
}

void ModelStore::relearn() {
  const std::scoped_lock one_at_a_time(learning_);
  learn();
}

bool ModelStore::review_history() {
  const std::scoped_lock one_at_a_time(reviewing_);
  if (!has_learned_) return false;
  Model model = *present();
  if (!history_fitter_->review(std::move(model))) return false;
  relearn();
  return true;
}

void ModelStore::learn() {
  start_without_history();
  const auto last = present();
  // Where most jobs have a profile, this takes as long as an update.
  auto stragglers = std::async(std::launch::async, [&] {
    return load_straggler_findings(database_, last->measured ? &last->measured->cluster : nullptr,
                                   db::load_resets(database_));
  });
  auto history_model = std::make_shared<HistoryModel>(history_fitter_->learn(*last));
  history_model->profiles =
      load_profiles(database_, last->history_model->profiles.get(), limits_.profiles_for_advice);
  history_model->straggler_findings = stragglers.get();
  history_model->withdrawn = find_regressions(history_model->history);

  const std::scoped_lock one_at_a_time(fitting_);
  Model next = *present();
  next.history_model = std::move(history_model);
  publish(std::move(next));
  has_learned_ = true;
}

void ModelStore::publish(Model model) {
  derive_faults(model);
  // Declared before the lock, so that the last model is freed after it.
  auto next = std::make_shared<const Model>(std::move(model));
  const std::scoped_lock lock(swapping_);
  model_.swap(next);
}

std::shared_ptr<const Model> ModelStore::present() {
  const std::scoped_lock lock(swapping_);
  return model_;
}

}  // namespace sadvise
