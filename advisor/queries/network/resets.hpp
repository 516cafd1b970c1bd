#pragma once

#include <string>
#include <vector>

#include "advisor/queries/context.hpp"

namespace sadvise::queries {

/// The names in a hostlist, unless all of it is the name of one part. A fabric dump may give a switch any
/// name.
std::vector<std::string> expand_part_names(const Model& model, const std::string& list);

/// Fits the model again after resets were stored. Returns a sentence to append to the reply, if the nodes'
/// health checks cannot learn of it.
std::string learn_resets(const Context& context);

}  // namespace sadvise::queries
