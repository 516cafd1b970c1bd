#include "models/network/fit/findings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "models/core/plural.hpp"
#include "models/network/fit/readings.hpp"

namespace sadvise {
namespace {

/// Fewer may be a coincidence.
constexpr std::size_t min_downlinks_of_bad_switch = 3;
constexpr std::size_t min_uplinks_of_bad_switch = 2;

std::string three_figures(double value) {
  return value >= 100 ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
}

/// The node's name for its own cable.
std::string owner_of(const Cluster& cluster, CableId cable) {
  const Link& link = cluster.links()[upward_link(cable)];
  return link.is_access() ? cluster.name_of(link.from) : cable_name(cluster, cable);
}

std::string describe(Aspect aspect, const Shortfall& shortfall) {
  const char* const origin = shortfall.source == Source::probed ? "probes" : "imported measurements";
  if (aspect == Aspect::rate) {
    return fmt::format("{} show {} MB/s, where its peers carry {}", origin,
                       three_figures(1e-6 / shortfall.own), three_figures(1e-6 / shortfall.usual));
  }
  if (aspect == Aspect::latency) {
    return fmt::format("{} show a latency of {} us at best, where its peers have {}", origin,
                       three_figures(1e6 * shortfall.own), three_figures(1e6 * shortfall.usual));
  }
  return fmt::format("in {}, {:.0f} of its {:.0f} pairs carried nothing", origin, shortfall.own,
                     shortfall.usual);
}

Finding finding_for(const Cluster& cluster, CableId cable, Aspect aspect, const Standing& standing) {
  const Shortfall& shortfall = standing.shortfall;
  const bool is_node = cluster.links()[upward_link(cable)].is_access();
  Finding finding{.kind = is_node ? PartKind::node : PartKind::link,
                  .name = owner_of(cluster, cable),
                  .symptom = aspect == Aspect::latency ? Symptom::latency : Symptom::bandwidth,
                  .since = standing.since.value(),
                  .probability = 1.0 / (1 + shortfall.rivals),
                  .evidence = describe(aspect, shortfall),
                  .last_good_at = standing.last_good_at};
  if (aspect != Aspect::reach) finding.slowdown = std::min(shortfall.own / shortfall.usual, max_slowdown);
  if (!is_node) finding.link = upward_link(cable);
  if (shortfall.rivals > 0)
    finding.evidence += "; the cause may as well be " + owner_of(cluster, shortfall.rival);
  return finding;
}

class FindingsInAspect {
 public:
  FindingsInAspect(const Cluster& cluster, const FitState& state, Aspect aspect)
      : cluster_(cluster), state_(state), aspect_(aspect) {
    for (CableId cable = 0; cable < state.cables.size(); ++cable) {
      if (standing(cable).is_confirmed) left_.insert(cable);
    }
  }

  void append_to(std::vector<OpenFinding>& findings) {
    for (SwitchId id = 0; id < cluster_.switches().size() && !left_.empty(); ++id) {
      if (auto whole = finding_of_switch(cluster_.switches()[id])) findings.push_back(std::move(*whole));
    }
    for (const CableId cable : left_)
      findings.push_back({finding_for(cluster_, cable, aspect_, standing(cable)), aspect_, {cable}});
  }

 private:
  const Standing& standing(CableId cable) const { return state_.cables[cable].in(aspect_); }

  UnixTime earliest_of(const std::vector<CableId>& cables) const {
    UnixTime since = standing(cables.front()).since.value();
    for (const CableId cable : cables) since = std::min(since, standing(cable).since.value());
    return since;
  }

  std::vector<CableId> faulty_among(const std::vector<LinkId>& links) const {
    std::vector<CableId> faulty;
    for (const LinkId link : links) {
      if (left_.contains(cable_of(link))) faulty.push_back(cable_of(link));
    }
    return faulty;
  }

  /// Whether enough of them are faulty, and none has been sound since the first went bad.
  bool are_all_faulty(const std::vector<LinkId>& links, std::size_t least) const {
    const std::vector<CableId> faulty = faulty_among(links);
    if (faulty.size() < least) return false;
    const UnixTime since = earliest_of(faulty);
    return std::ranges::none_of(links, [&](LinkId link) {
      const Standing& other = standing(cable_of(link));
      return other.last_good_at > since || (other.last_good_at == since && !other.since);
    });
  }

  std::optional<OpenFinding> finding_of_switch(const Switch& each) {
    const bool is_bad_below = are_all_faulty(each.downlinks, min_downlinks_of_bad_switch);
    if (!is_bad_below && !are_all_faulty(each.uplinks, min_uplinks_of_bad_switch)) return std::nullopt;
    std::vector<CableId> cables = faulty_among(is_bad_below ? each.downlinks : each.uplinks);
    const CableId typical = cables[cables.size() / 2];
    Finding finding = finding_for(cluster_, typical, aspect_, standing(typical));
    finding.kind = PartKind::network_switch;
    finding.name = each.name;
    finding.link.reset();
    finding.since = earliest_of(cables);
    if (finding.last_good_at > finding.since) finding.last_good_at.reset();
    // Rivals that are its own cables are no other cause.
    const auto own_rivals = static_cast<double>(cables.size() - 1);
    finding.probability = std::min(1.0, (1 + own_rivals) * finding.probability);
    finding.evidence =
        fmt::format("all {} that were measured are at fault; for {}, {}",
                    quantity(cables.size(), is_bad_below ? "port" : "uplink"), owner_of(cluster_, typical),
                    describe(aspect_, standing(typical).shortfall));
    if (is_bad_below) std::ranges::copy(faulty_among(each.uplinks), std::back_inserter(cables));
    for (const CableId cable : cables) left_.erase(cable);
    return OpenFinding{std::move(finding), aspect_, std::move(cables)};
  }

  const Cluster& cluster_;
  const FitState& state_;
  Aspect aspect_;
  /// The faulty cables that no switch accounts for.
  std::set<CableId> left_;
};

}  // namespace

std::vector<OpenFinding> open_findings(const Cluster& cluster, const FitState& state) {
  std::vector<OpenFinding> findings;
  for (const Aspect aspect : all_aspects) FindingsInAspect(cluster, state, aspect).append_to(findings);
  for (const auto& [pair, since] : state.dead_pairs) {
    const Finding finding{
        .kind = PartKind::link,
        .name = pair_name(cluster, pair.first, pair.second),
        .since = since,
        .evidence = fmt::format("in imported measurements, the pair {} and {} carried nothing",
                                cluster.nodes()[pair.first].name, cluster.nodes()[pair.second].name)};
    findings.push_back({finding, Aspect::reach, {}, pair});
  }
  return findings;
}

std::vector<Finding> unconfirmed_findings(const Cluster& cluster, const FitState& state) {
  std::vector<Finding> findings;
  for (CableId cable = 0; cable < state.cables.size(); ++cable) {
    for (const Aspect aspect : all_aspects) {
      const Standing& standing = state.cables[cable].in(aspect);
      if (standing.since && !standing.is_confirmed)
        findings.push_back(finding_for(cluster, cable, aspect, standing));
    }
  }
  return findings;
}

}  // namespace sadvise
