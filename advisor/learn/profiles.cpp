#include "advisor/learn/profiles.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "advisor/formats/config/words.hpp"
#include "advisor/formats/measurements/profile_lines.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "db/node_time_queries.hpp"
#include "models/statistics/stragglers.hpp"

namespace sadvise {
namespace {

constexpr std::size_t max_loaded_bytes = std::size_t{32} << 20U;
/// The latest profiles are read again, since one may arrive before its step, or be replaced by a longer
/// run's.
constexpr std::int64_t profiles_read_again = 1000;
/// About 40 runs of each node of a large cluster.
constexpr std::size_t max_loaded_node_times = 200'000;

/// The mean counts waiting for slower ranks, which the least does not. What the job did outside its profiled
/// steps may have been communication too.
Interval share_of(const db::ProfiledTimes& times) {
  const double whole = std::max(times.job_seconds, times.run_seconds);
  return {times.mpi_seconds / whole, times.least_mpi_seconds / whole,
          (times.mpi_seconds + whole - times.run_seconds) / whole};
}

/// A profile comes from the user's own process, and may name any node.
bool names_only_own_nodes(const db::JobNodeTimes& job) {
  std::vector<std::string> own = expand_hostlist(job.job_nodes);
  std::vector<std::string> named;
  for (const NodeTime& each : job.nodes) named.push_back(each.node);
  std::ranges::sort(own);
  std::ranges::sort(named);
  return std::ranges::includes(own, named);
}

Profiles read_profiles(db::Database& database, std::int64_t after) {
  Profiles profiles{.position = db::jobs_position(database),
                    .last_number = db::last_profile_number(database)};
  for (db::StepProfile& step : db::load_newest_profiles(database, after, max_loaded_bytes)) {
    std::vector<Profiles::Entry>& own = profiles.newest[step.user];
    own.push_back({read_words(step.words).tag, std::move(step)});
  }
  return profiles;
}

/// Adds the kinds of step that `profiles` lacks, and returns the size of their lines.
std::size_t add_earlier_profiles(Profiles& profiles, const Profiles& earlier) {
  const auto kind_of = [](const db::StepProfile& step) {
    return std::tuple(step.job_name, step.program, step.words, step.ranks);
  };
  std::size_t bytes = 0;
  for (const auto& [user, entries] : earlier.newest) {
    std::vector<Profiles::Entry>& own = profiles.newest[user];
    std::set<decltype(kind_of({}))> replaced;
    for (const Profiles::Entry& entry : own) replaced.insert(kind_of(entry.step));
    for (const Profiles::Entry& entry : entries) {
      if (!replaced.contains(kind_of(entry.step))) bytes += own.emplace_back(entry).step.lines.size();
    }
  }
  return bytes;
}

}  // namespace

std::shared_ptr<const Profiles> load_profiles(db::Database& database, const Profiles* earlier,
                                              std::int64_t count) {
  const std::int64_t oldest = db::last_profile_number(database) - count;
  if (earlier != nullptr && !db::were_jobs_deleted(database, earlier->position)) {
    Profiles profiles = read_profiles(database, std::max(oldest, earlier->last_number - profiles_read_again));
    if (add_earlier_profiles(profiles, *earlier) < max_loaded_bytes / 4 * 5)
      return std::make_shared<const Profiles>(std::move(profiles));
  }
  return std::make_shared<const Profiles>(read_profiles(database, oldest));
}

std::map<std::int64_t, Interval> load_mpi_shares(db::Database& database, std::size_t count) {
  std::map<std::int64_t, Interval> shares;
  for (const db::ProfiledTimes& times : db::load_profiled_times(
           database, db::last_profile_number(database) - static_cast<std::int64_t>(count)))
    shares[times.job] = share_of(times);
  return shares;
}

JobProfiles load_job_profiles(db::Database& database, db::JobRow job) {
  JobProfiles profiles;
  for (const auto& [step, lines] : db::load_profiles_of(database, job)) profiles[step] = read_profile(lines);
  return profiles;
}

std::vector<Finding> load_straggler_findings(db::Database& database, const Cluster* cluster,
                                             const Resets& resets) {
  std::vector<ProfiledRun> runs;
  for (db::JobNodeTimes& job : db::load_node_times(database, max_loaded_node_times)) {
    if (!names_only_own_nodes(job)) continue;
    runs.push_back({job.started_at, std::move(job.user), job.program + ' ' + read_words(job.words).tag,
                    job.run_seconds, std::move(job.nodes)});
  }
  std::ranges::reverse(runs);
  std::ranges::stable_sort(runs, {}, &ProfiledRun::started_at);
  return straggler_findings(runs, cluster, resets);
}

}  // namespace sadvise
