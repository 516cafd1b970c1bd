#include "models/statistics/parts.hpp"

#include <algorithm>
#include <limits>
#include <string_view>

namespace sadvise {
namespace {

/// A suspect is avoided by every job, so it must very probably be the cause.
constexpr double min_suspect_probability = 0.9;
/// A part that is less likely than this to be the cause of a fault is left out of the report.
constexpr double min_named_probability = 0.02;
/// A log-likelihood ratio. By Markov's inequality, runs on a healthy part reach it with a chance of at most
/// e^-3, about 1 in 20.
constexpr double min_corroborating_log_ratio = 3;
/// The more users, the likelier that the work of some of them just happened to be slow there. So the ratio
/// grows with the logarithm of their number, by this factor. Chosen by judgement.
constexpr double log_ratio_for_users = 1.5;

bool is_before_reset(std::uint32_t part) { return part % 2 == 1; }

bool has_one_user(const RunLog& log) {
  for (std::uint32_t workload = 1; workload < log.workloads().size(); ++workload) {
    if (log.workloads()[workload].user != log.workloads()[0].user) return false;
  }
  return true;
}

}  // namespace

bool Blame::is_confirmed() const { return is_corroborated && probability >= min_suspect_probability; }

Parts::Parts(const RunLog& log, const RunLocations& locations, const Cluster* cluster, const Resets& resets,
             const std::vector<bool>& counted)
    : log_(log),
      cluster_(cluster),
      nodes_(log.node_names().size()),
      switches_(cluster != nullptr ? cluster->switches().size() : 0),
      has_one_user_(has_one_user(log)) {
  for (std::uint32_t each = 0; each < owners(); ++each) {
    const auto reset = resets.find(name_of(each));
    reset_at_.push_back(reset != resets.end() ? reset->second : std::numeric_limits<UnixTime>::min());
  }
  // A switch that is alone on its level is skipped: its slowness cannot be told from the normal cost of a
  // longer route.
  std::map<std::uint32_t, std::size_t> switches_on_level;
  for (SwitchId id = 0; id < switches_; ++id) ++switches_on_level[cluster->switches()[id].level];

  for (RunIndex index = 0; index < counted.size(); parts_of_run_.end_row(), ++index) {
    if (!counted[index]) continue;
    const LoggedRun& run = log.runs()[index];
    const auto add = [&](std::uint32_t each, std::uint32_t offset) {
      parts_of_run_.push(present_part(each + offset) + (run.started_at < reset_at_[each] ? 1 : 0));
    };
    for (const std::uint32_t node : log.nodes_of(run)) add(node, 0);
    for (const SwitchId id : locations.switches[index]) {
      const std::uint32_t level = cluster->switches()[id].level;
      if (switches_on_level[level] < 2) continue;
      add(nodes_ + id, 0);
      if (level == 0 && locations.footprints[index].leaf_switches > 1) add(nodes_ + id, switches_);
    }
  }
  runs_of_part_ = parts_of_run_.transposed(present_part(owners() + switches_));
}

std::uint32_t Parts::owner(std::uint32_t part) const {
  return part / 2 >= owners() ? part / 2 - switches_ : part / 2;
}

const std::string& Parts::name_of(std::uint32_t owner) const {
  return owner < nodes_ ? log_.node_names()[owner] : cluster_->switches()[owner - nodes_].name;
}

std::vector<DetectedFault> Parts::find_faults(const std::vector<Evidence>& evidence) const {
  return sadvise::find_faults(evidence, parts_of_run_, runs_of_part_, present_part(nodes_));
}

/// Any user can make their own jobs slow on a node of their choice, and so turn everyone's jobs away from it.
/// So the evidence for a fault must still be strong without the user who contributes most of it, unless that
/// user is root or the log has no other. In a log that names no users, job names stand in for them.
bool Parts::is_corroborated(const FaultHypothesis& hypothesis, const std::vector<Evidence>& evidence) const {
  const bool has_no_users = has_one_user_ && log_.workloads()[0].user.empty();
  if (has_one_user_ && !has_no_users) return true;
  std::map<std::string_view, double> by_user;
  double total = 0;
  for (const RunIndex run : runs_of(hypothesis)) {
    const WorkloadKey& key = log_.workloads()[log_.runs()[run].workload];
    by_user[has_no_users ? key.name : key.user] += evidence[run][hypothesis.severity];
    total += evidence[run][hypothesis.severity];
  }
  if (has_no_users && by_user.size() == 1) return true;
  const auto& [user, own] =
      *std::ranges::max_element(by_user, {}, [](const auto& entry) { return entry.second; });
  const double others = std::max<double>(1, by_user.size() - 1);
  return user == "root" ||
         total - own >= min_corroborating_log_ratio + log_ratio_for_users * std::log(others);
}

Blame Parts::blame(const FaultHypothesis& hypothesis) const {
  const auto runs = runs_of(hypothesis.part);
  const auto start_of = [&](std::size_t position) { return log_.runs()[runs[position]].started_at; };
  Blame result{.hypothesis = hypothesis,
               .owner = owner(hypothesis.part),
               .first_at = start_of(hypothesis.begin),
               .probability = 0};
  if (hypothesis.begin > 0) result.last_good_at = start_of(hypothesis.begin - 1);
  if (hypothesis.end < runs.size()) {
    result.cleared_at = start_of(hypothesis.end);
  } else if (is_before_reset(hypothesis.part)) {
    result.cleared_at = reset_at_[result.owner];
  }
  return result;
}

std::vector<Blame> Parts::apportion(const DetectedFault& fault, const std::vector<Evidence>& evidence) const {
  const auto odds = [&](const FaultHypothesis& hypothesis) {
    return std::exp(hypothesis.log_bayes_factor - fault.best().log_bayes_factor);
  };
  double total = 0;
  for (const FaultHypothesis& hypothesis : fault.candidates) total += odds(hypothesis);
  std::vector<Blame> blames;
  for (const FaultHypothesis& hypothesis : fault.candidates) {
    auto same = std::ranges::find(blames, owner(hypothesis.part), &Blame::owner);
    if (same == blames.end()) same = blames.insert(same, blame(hypothesis));
    same->probability = std::min(1.0, same->probability + odds(hypothesis) / total);
  }
  std::erase_if(blames, [](const Blame& each) { return each.probability < min_named_probability; });
  for (Blame& each : blames) {
    each.is_corroborated = is_corroborated(each.hypothesis, evidence);
    for (const Blame& other : blames) {
      if (other.owner != each.owner) each.alternatives.push_back(name_of(other.owner));
    }
  }
  return blames;
}

}  // namespace sadvise
