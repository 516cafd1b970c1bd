#pragma once

#include <optional>
#include <string_view>

#include "models/core/snapshot.hpp"

namespace sadvise::slurm {

/// From SlurmctldParameters, such as "rl_enable,rl_refill_rate=10". Nothing if calls are not limited.
std::optional<CallLimit> call_limit_in(std::string_view controller_parameters);

}  // namespace sadvise::slurm
