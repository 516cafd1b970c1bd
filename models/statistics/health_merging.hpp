#pragma once

#include "models/statistics/attribution.hpp"

// No fit holds all the runs of a long history. These join what two fits say of one part.

namespace sadvise {

/// It is in a slow or a failing period now, confirmed or not.
bool is_in_a_period(const Health& health);

/// Whether a confirmed period began before that time, and had not ended by then.
bool was_faulty_at(const Health& health, UnixTime time);

/// When its last period ended. Nothing if it has had none, or is still in one.
std::optional<UnixTime> recovery_of(const Health& health);

/// Updates `known` by a fit of some new runs beside a few old ones. That fit has seen little, so it adds a
/// fault or ends one only where it shows that itself, and what it does not find again stays. The first new
/// run started at `news_from`.
void add_recent_health(Health& known, const Health& recent, UnixTime news_from);

/// Gives `present` the confirmed periods of an earlier fit that began before the runs of its own log, which
/// has `extent`. One that lasts ends only by a reset or by good runs. It keeps its onset, unless that is
/// before the cluster's first run.
void add_earlier_health(Health& present, const Health& earlier, const LogExtent& extent,
                        std::optional<UnixTime> reset_at);

}  // namespace sadvise
