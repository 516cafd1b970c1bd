#include "advisor/formats/measurements/profile_lines.hpp"

#include <algorithm>
#include <functional>

#include "advisor/formats/text/text.hpp"
#include "models/schedules/call_table.hpp"
#include "models/statistics/sample.hpp"

namespace sadvise {
namespace {

constexpr std::uint64_t max_ranks = 1U << 24U;
constexpr std::size_t max_uses = 1024;
constexpr std::size_t max_transfers = 1U << 15U;
constexpr std::size_t max_profiled_nodes = 2048;
constexpr std::size_t max_trial_timings = 128;
constexpr double max_call_bytes = 0x1p50;
constexpr double seconds_per_nanosecond = 1e-9;

using Words = std::vector<std::string>;

double count_at(const Words& words, std::size_t index) {
  const auto count = index < words.size() ? parse_count(words[index]) : std::nullopt;
  if (!count) throw Error("a count is missing");
  return static_cast<double>(*count);
}

void read_run(const Words& words, Profile& profile) {
  const double ranks = count_at(words, 1);
  if (words.front() != "run" || ranks < 1 || ranks > max_ranks) throw Error("it does not start with the run");
  profile.traffic.ranks = static_cast<Rank>(ranks);
  profile.run_seconds = count_at(words, 2) * seconds_per_nanosecond;
  profile.mpi_seconds = std::min(profile.run_seconds, count_at(words, 3) * seconds_per_nanosecond / ranks);
  profile.least_mpi_seconds = std::min(profile.mpi_seconds, count_at(words, 4) * seconds_per_nanosecond);
  profile.unlisted_bytes = count_at(words, 5);
  profile.replaced_broadcasts = count_at(words, 6) / ranks;
  if (profile.run_seconds == 0) throw Error("the run took no time");
}

void read_use(const Words& words, Profile& profile) {
  const double calls = count_at(words, 2);
  if (calls == 0) throw Error("there are no calls");
  if (profile.collectives.size() == max_uses) throw Error("there are too many sizes");
  const double ranks = profile.traffic.ranks;
  profile.collectives.push_back(
      {parse_named<Collective>(words[1].substr(0, 40)), words[0] == "all", calls / ranks,
       static_cast<std::uint64_t>(std::min(count_at(words, 3) / calls, max_call_bytes)),
       count_at(words, 4) * seconds_per_nanosecond / ranks});
}

void read_peer(const Words& words, Profile& profile) {
  const double from = count_at(words, 1);
  const double to = count_at(words, 2);
  const double bytes = count_at(words, 3);
  if (std::max(from, to) >= profile.traffic.ranks) throw Error("the run has no such rank");
  if (profile.traffic.transfers.size() == max_transfers) throw Error("there are too many peers");
  profile.traffic.transfers.push_back({static_cast<Rank>(from), static_cast<Rank>(to), bytes});
  profile.unlisted_bytes = std::max(0.0, profile.unlisted_bytes - bytes);
}

void read_node(const Words& words, Profile& profile) {
  constexpr std::size_t max_name_length = 64;
  if (profile.nodes.size() == max_profiled_nodes) throw Error("there are too many nodes");
  const double bytes = count_at(words, 3);
  const double seconds = count_at(words, 4) * seconds_per_nanosecond;
  profile.nodes.push_back({words.size() > 5 ? words[5].substr(0, max_name_length) : "",
                           static_cast<std::uint32_t>(std::min<double>(count_at(words, 1), max_ranks)),
                           std::min(profile.run_seconds, count_at(words, 2) * seconds_per_nanosecond),
                           bytes > 0 && seconds > 0 ? std::optional(seconds / bytes) : std::nullopt});
}

/// Whether this release's preload has a candidate of that name. A later one's may have others.
bool is_own_schedule(Collective collective, std::string_view name) {
  const bool by_node = name.ends_with(by_node_suffix);
  if (by_node) name.remove_suffix(std::string_view(by_node_suffix).size());
  const std::optional<Method> method = find_named<Method>(name);
  const OwnSchedule* const schedule = method ? find_own_schedule(collective, *method) : nullptr;
  return schedule != nullptr && (schedule->runs_by_node || !by_node);
}

void read_schedule_use(const Words& words, Profile& profile) {
  const double calls = count_at(words, 3);
  const auto collective = parse_named<Collective>(words[1].substr(0, 40));
  if (profile.own_schedules.size() == 2 * own_schedules.size()) throw Error("there are too many schedules");
  if (calls > 0 && is_own_schedule(collective, words[2]))
    profile.own_schedules.push_back({collective, words[2], calls / profile.traffic.ranks});
}

void read_trial_timing(const Words& words, Profile& profile) {
  constexpr std::size_t first_time = 6;
  std::vector<double> times{count_at(words, first_time) * seconds_per_nanosecond};
  while (first_time + times.size() < words.size())
    times.push_back(count_at(words, first_time + times.size()) * seconds_per_nanosecond);
  const auto collective = parse_named<Collective>(words[1].substr(0, 40));
  const double nodes = count_at(words, 4);
  const Rank ranks = profile.traffic.ranks;
  if (nodes < 1 || nodes > ranks || ranks % static_cast<Rank>(nodes) != 0)
    throw Error("the ranks do not fill that many nodes evenly");
  const auto [least, most] = std::ranges::minmax(times);
  if (least == 0 || most > profile.run_seconds || count_at(words, 3) > UINT32_MAX ||
      count_at(words, 5) > max_call_bytes)
    throw Error("the run can have had no such call");
  if (profile.timings.size() == max_trial_timings) throw Error("there are too many timings");
  const bool is_default = words[2] == default_algorithm;
  if (!is_default && !is_own_schedule(collective, words[2])) return;
  const Estimate seconds = robust_center(times);
  profile.timings.push_back({.library = profile.library,
                             .collective = collective,
                             .algorithm = (is_default ? "" : own_timing_prefix) + words[2],
                             .nodes = static_cast<std::uint32_t>(nodes),
                             .tasks_per_node = ranks / static_cast<Rank>(nodes),
                             .bytes = static_cast<std::uint64_t>(count_at(words, 5)),
                             .seconds = seconds.value,
                             .segment_bytes = static_cast<std::uint32_t>(count_at(words, 3)),
                             .uncertainty_seconds = seconds.uncertainty,
                             .is_from_job = true});
}

void read_line(const Words& words, Profile& profile) {
  if (words.empty()) return;
  if (profile.traffic.ranks == 0) {
    read_run(words, profile);
  } else if (words.front() == "odd") {
    profile.plain_operations = count_at(words, 1) == 0;
    profile.plain_datatypes = count_at(words, 2) == 0;
  } else if (words.front() == "all" || words.front() == "part") {
    read_use(words, profile);
  } else if (words.front() == "peer") {
    read_peer(words, profile);
  } else if (words.front() == "node") {
    read_node(words, profile);
  } else if (words.front() == "library") {
    profile.library = words.back().substr(0, 40);
  } else if (words.front() == "own") {
    read_schedule_use(words, profile);
  } else if (words.front() == "timed") {
    read_trial_timing(words, profile);
  }
}

}  // namespace

Profile read_profile(const std::string& lines) {
  const TextFile file{"the profile", lines};
  Profile profile;
  for (const Line& line : lines_of(file)) {
    try {
      read_line(split_list(line.text, ' '), profile);
    } catch (const Error& error) {
      throw error_at(file, line.number, error.what());
    }
  }
  if (profile.traffic.ranks == 0) throw Error("cannot read the profile: it is empty");
  std::ranges::stable_sort(profile.collectives, std::greater{}, &CollectiveUse::seconds);
  return profile;
}

}  // namespace sadvise
