#include "advisor/learn/model_store.hpp"

#include "advisor/learn/node_names.hpp"
#include "advisor/learn/outcome.hpp"
#include "advisor/learn/profiles.hpp"
#include "db/history_queries.hpp"
#include "models/core/progress.hpp"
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

}  // namespace

const Network& Model::require_network() const {
  if (!network)
    throw Error("there is no topology yet; give one with `sadvise import topology FILE`", Fault::not_found);
  return *network;
}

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

void ModelStore::learn() {
  start_without_history();
  auto history_model = std::make_shared<HistoryModel>();
  history_model->profiles = load_profiles(database_);
  history_model->options = {present()->measured, db::load_resets(database_),
                            history_model->profiles->mpi_shares, db::load_node_types(database_),
                            db::load_sensitivities(database_)};
  const HistoryOptions& options = history_model->options;
  history_model->straggler_findings = load_straggler_findings(
      database_, options.network ? &options.network->cluster : nullptr, options.resets);
  RunLog log;
  const std::string cluster = db::own_cluster(database_);
  const auto add_run = [&](JobRecord&& job) {
    // Another cluster may have nodes of the same names.
    if (!cluster.empty() && !job.cluster.empty() && job.cluster != cluster) return;
    auto run = run_of(job);
    if (!run) return;
    if (options.network) use_cluster_names(run->nodes, options.network->cluster);
    log.add(std::move(*run));
  };
  in_stage(0, 0.3, [&] { db::for_each_job(database_, std::nullopt, add_run); });
  history_model->history = in_stage(0.3, 1, [&] { return fit_history(std::move(log), options); });
  history_model->withdrawn = find_regressions(history_model->history);

  const std::scoped_lock one_at_a_time(fitting_);
  Model next = *present();
  next.history_model = std::move(history_model);
  publish(std::move(next));
  has_learned_ = true;
}

void ModelStore::publish(Model model) {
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
