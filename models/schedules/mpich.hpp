#pragma once

#include "models/schedules/catalogue.hpp"

namespace sadvise::mpich {

std::span<const Algorithm> algorithms(Library library);

/// What it picks by itself for a predefined operation. 4.0 and 5.0 agree.
const Algorithm& own_choice(Library library, Collective collective, const Call& call);

/// Whether the ch4 device runs the algorithm among node leaders, given several ranks a node.
bool works_in_layers(Collective collective, const Call& call);

}  // namespace sadvise::mpich
