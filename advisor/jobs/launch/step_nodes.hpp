#pragma once

#include <string>
#include <vector>

#include "advisor/jobs/context.hpp"
#include "advisor/protocol/plugin.hpp"

namespace sadvise::jobs {

/// The nodes of a step that is being launched, in the order in which Slurm gives them ranks. Empty if they
/// are not known.
std::vector<std::string> nodes_of(const protocol::Launch& launch, bool may_ask_slurm, const Context& context);

}  // namespace sadvise::jobs
