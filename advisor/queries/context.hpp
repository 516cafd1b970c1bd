#pragma once

#include "advisor/learn/model_store.hpp"
#include "advisor/mpi/hints_directory.hpp"
#include "advisor/protocol/routes.hpp"

namespace sadvise::queries {

/// What a query has to work with. It is the same in the daemon and under --db, so it has nothing of the
/// running cluster.
struct Context {
  const Config& config;
  db::Database& database;
  ModelStore& models;
  const std::optional<HintsDirectory>& hints_directory;
  protocol::Caller caller;
};

using protocol::Access;
using protocol::route;
using Route = protocol::Route<Context>;
using Routes = std::vector<Route>;

/// The MPI library that was asked for, or else the first of the site's that takes hints.
LibraryName library_for(const std::optional<LibraryName>& asked, const Config& config);

}  // namespace sadvise::queries
