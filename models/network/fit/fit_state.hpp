#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "models/network/fit/survey_index.hpp"
#include "models/network/graph/parts.hpp"

// All that a fit keeps of the surveys that it has seen. It grows with the cluster and its faults, and not
// with the surveys.

namespace sadvise {

/// A stored state of another version is fitted afresh. Raise it with any change to what the fit derives.
inline constexpr int fit_version = 1;

/// The respects in which a cable is judged. A node is judged with its cable.
enum class Aspect { rate, latency, reach };
constexpr auto names_of(Aspect) { return std::array{"rate", "latency", "reach"}; }
inline constexpr std::array all_aspects{Aspect::rate, Aspect::latency, Aspect::reach};

/// The figures that speak against a cable.
struct Shortfall {
  /// Its own and its peers': seconds per byte, or seconds one way. For reach, its dead pairs and all its
  /// pairs.
  double own = 0;
  double usual = 0;
  Source source = Source::probed;
  /// How many other cables would explain the same as well, and one of them.
  std::uint32_t rivals = 0;
  CableId rival = 0;
};

/// One aspect of one cable.
struct Standing {
  std::optional<UnixTime> last_good_at;
  /// The first of the measurements since then that spoke against it.
  std::optional<UnixTime> since;
  /// It is a fault, and no longer a doubt.
  bool is_confirmed = false;
  /// Its last measurement was by a survey that needs confirmation.
  bool is_tentative = false;
  Shortfall shortfall;
};

struct CableState {
  Figure latency_seconds;
  Figure seconds_per_byte;
  /// It was seen to cost at most this for each byte.
  std::optional<double> ceiling;
  std::array<Standing, all_aspects.size()> standings;

  Standing& in(Aspect aspect) { return standings.at(static_cast<std::size_t>(aspect)); }
  const Standing& in(Aspect aspect) const { return standings.at(static_cast<std::size_t>(aspect)); }
};

struct HostState {
  Figure fixed_delay_seconds;
  Figure seconds_per_byte;
};

struct FitState {
  /// By id.
  std::vector<HostState> hosts;
  std::vector<CableState> cables;
  /// Those that no node or cable accounts for, with the time of their first failure.
  std::map<NodePair, UnixTime> dead_pairs;
  /// The faults that have ended.
  std::vector<Finding> past_findings;
};

}  // namespace sadvise
