#pragma once

#include <span>
#include <string>

#include "advisor/protocol/faults.hpp"

// How faults are put into words, in the terminal and on the page.

namespace sadvise::queries {

/// "low bandwidth, 4.00x"
std::string describe_symptom(const protocol::FaultBrief& fault);

/// "node n02 (low bandwidth, 4.00x)"
std::string describe_fault(const protocol::FaultBrief& fault);

/// The first few with commas between, and a count of the others.
std::string list_faults_briefly(std::span<const protocol::FaultBrief> faults);

/// "97%". It never claims certainty.
std::string as_probability(double probability);

}  // namespace sadvise::queries
