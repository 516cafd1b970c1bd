#include "advisor/service/knowledge.hpp"

#include "advisor/service/outcome.hpp"
#include "advisor/service/profiles.hpp"
#include "db/job_queries.hpp"

namespace sadvise::service {

const Network& Model::require_network() const {
  if (!network)
    throw Error("there is no topology yet; give one with `sadvise import topology FILE`", Fault::not_found);
  return *network;
}

std::shared_ptr<const Model> Knowledge::model() {
  auto known = present();
  return known ? known : learned_model();
}

std::shared_ptr<const Model> Knowledge::learned_model() {
  if (!has_learned_) {
    const std::scoped_lock one_at_a_time(learning_);
    if (!has_learned_) learn();
  }
  return present();
}

void Knowledge::refit() {
  const std::scoped_lock one_at_a_time(fitting_);
  const auto last = present();
  if (!last) return;
  Model next = fit_network(config_, database_);
  next.lessons = last->lessons;
  publish(std::move(next));
}

void Knowledge::reconfigure(const Config& config) {
  const std::scoped_lock one_at_a_time(fitting_);
  Model next = fit_network(config, database_);
  if (const auto last = present()) next.lessons = last->lessons;
  config_ = config;
  publish(std::move(next));
}

void Knowledge::start_without_lessons() {
  const std::scoped_lock one_at_a_time(fitting_);
  if (!present()) publish(fit_network(config_, database_));
}

void Knowledge::relearn() {
  const std::scoped_lock one_at_a_time(learning_);
  learn();
}

void Knowledge::learn() {
  start_without_lessons();
  auto lessons = std::make_shared<Lessons>();
  lessons->profiles = load_profiles(database_);
  lessons->options = {present()->measured, db::load_resets(database_), lessons->profiles->mpi_shares};
  RunLog log;
  const std::string cluster = db::own_cluster(database_);
  db::for_each_job(database_, std::nullopt, [&](JobRecord&& job) {
    // Another cluster may have nodes of the same names.
    if (!cluster.empty() && !job.cluster.empty() && job.cluster != cluster) return;
    if (auto run = run_of(job)) log.add(std::move(*run));
  });
  lessons->history = fit_history(std::move(log), lessons->options);
  lessons->withdrawn = find_regressions(lessons->history);

  const std::scoped_lock one_at_a_time(fitting_);
  Model next = *present();
  next.lessons = std::move(lessons);
  publish(std::move(next));
  has_learned_ = true;
}

void Knowledge::publish(Model model) {
  if (model.measured) {
    Network marked = *model.measured;
    mark_slow_nodes(model.history(), marked.cluster);
    model.network = std::make_shared<const Network>(std::move(marked));
  }
  // Declared before the lock, so that the last model is freed after it.
  auto next = std::make_shared<const Model>(std::move(model));
  const std::scoped_lock lock(swapping_);
  model_.swap(next);
}

std::shared_ptr<const Model> Knowledge::present() {
  const std::scoped_lock lock(swapping_);
  return model_;
}

}  // namespace sadvise::service
