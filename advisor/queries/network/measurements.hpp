#pragma once

#include <string>
#include <vector>

#include "advisor/queries/context.hpp"

namespace sadvise::queries {

/// Stores the pairs of an imported file, fits the network again, and says what they show.
protocol::Done store_imported_pairs(std::vector<Observation> observations, const Context& context);

/// What a client sends as the results of a probe. Anything that no probe could have timed is an Error.
void check_probed(const std::vector<Observation>& observations, const Cluster& cluster);

/// "Suspect: n[02,07]. Suspect link: leaf3-spine." Empty if no fault lasts.
std::string describe_suspects(const Model& model);
std::string describe_suspects(const std::vector<std::string>& nodes, const std::vector<std::string>& links,
                              const std::vector<std::string>& switches);

}  // namespace sadvise::queries
