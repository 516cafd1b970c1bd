#include "advisor/learn/model_store.hpp"
#include "models/network/fit/lmo.hpp"

namespace sadvise {

Model fit_network(const Config& config, db::Database& database) {
  Model model;
  for (const db::TopologyOrigin origin : {db::TopologyOrigin::imported, db::TopologyOrigin::slurm}) {
    const auto topology = db::load_topology(database, origin);
    if (!topology) continue;
    if (model.measured) {
      model.slurms_cluster = std::make_shared<const Cluster>(*topology, config.network);
      continue;
    }
    Network network = Network::from_topology(*topology, config.network, config.routing,
                                             db::load_forwarding_tables(database));
    fit_lmo(network, db::load_surveys(database));
    model.origin = origin;
    model.calibration = Calibration(network, db::load_timings(database));
    model.measured = std::make_shared<const Network>(std::move(network));
  }
  return model;
}

}  // namespace sadvise
