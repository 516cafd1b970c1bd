#pragma once

#include "db/network_queries.hpp"
#include "models/network/fit/fit_state.hpp"

// The stored fit of the network, from which the next fit goes on.

namespace sadvise::db {

struct StoredFit {
  EventPosition position;
  FitState state;
};

/// `network_digest` identifies all that the fit depends on, but for the surveys and resets.
void save_fit(Database& database, const std::string& network_digest, EventPosition position,
              const FitState& state);

/// Nothing if there is none, or it is of another network.
std::optional<StoredFit> load_fit(Database& database, const std::string& network_digest);

}  // namespace sadvise::db
