#pragma once

#include "advisor/formats/config.hpp"
#include "advisor/protocol/plugin.hpp"
#include "plugin/helper/facts.hpp"

namespace sadvise::helper {

/// What the daemon needs to know of an srun step. No argument and no variable of the user's is among it.
protocol::Step describe_step(const Facts& facts, const Config& config);

/// The launch of an srun step. `described` saves the work where its order was asked about.
protocol::Launch describe_launch(const Facts& facts, const Config& config,
                                 std::optional<protocol::Step> described);

/// The step that the script's mpirun starts if it is given no counts: every task of the allocation.
protocol::Launch describe_batch_script(const Facts& facts, const Config& config);

}  // namespace sadvise::helper
