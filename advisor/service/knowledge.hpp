#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "advisor/decide/calibration.hpp"
#include "advisor/formats/config.hpp"
#include "db/network_queries.hpp"

namespace sadvise::service {

/// Everything that advice rests on, as derived from the database at one moment. It never changes.
struct Model {
  /// Absent until there is a topology. An imported one wins over Slurm's own.
  std::shared_ptr<const Network> network;
  db::TopologyOrigin origin = db::TopologyOrigin::slurm;
  Calibration calibration;

  /// Without a topology it is an Error that says how to get one.
  const Network& require_network() const;
};

/// Keeps the present Model. While the next is fitted, readers go on with the last.
class Knowledge {
 public:
  Knowledge(const Config& config, db::Database& database) : config_(config), database_(database) {}

  /// Fits on first use.
  std::shared_ptr<const Model> model();

  /// To be called after the database has changed. Does nothing if no model was ever asked for.
  void refit();

 private:
  std::shared_ptr<const Model> fit() const;
  std::shared_ptr<const Model> present();

  const Config& config_;
  db::Database& database_;
  std::mutex fitting_;
  std::mutex swapping_;
  std::shared_ptr<const Model> model_;
};

}  // namespace sadvise::service
