#include "advisor/service/knowledge.hpp"

#include "models/network/lmo.hpp"

namespace sadvise::service {

const Network& Model::require_network() const {
  if (!network) throw Error("there is no topology yet; give one with `sadvise import topology FILE`", Fault::not_found);
  return *network;
}

std::shared_ptr<const Model> Knowledge::model() {
  if (auto known = present()) return known;
  const std::scoped_lock one_at_a_time(fitting_);
  auto fitted = fit();
  const std::scoped_lock lock(swapping_);
  return model_ = std::move(fitted);
}

void Knowledge::refit() {
  const std::scoped_lock one_at_a_time(fitting_);
  if (!present()) return;
  auto fitted = fit();
  const std::scoped_lock lock(swapping_);
  model_.swap(fitted);
}

std::shared_ptr<const Model> Knowledge::present() {
  const std::scoped_lock lock(swapping_);
  return model_;
}

std::shared_ptr<const Model> Knowledge::fit() const {
  auto model = std::make_shared<Model>();
  for (const db::TopologyOrigin origin : {db::TopologyOrigin::imported, db::TopologyOrigin::slurm}) {
    const auto topology = db::load_topology(database_, origin);
    if (!topology) continue;
    Network network = Network::from_topology(*topology, config_.network);
    fit_lmo(network, db::load_surveys(database_));
    model->origin = origin;
    model->calibration = Calibration(network, db::load_timings(database_));
    model->network = std::make_shared<const Network>(std::move(network));
    break;
  }
  return model;
}

}  // namespace sadvise::service
