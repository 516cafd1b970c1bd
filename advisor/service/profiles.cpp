#include "advisor/service/profiles.hpp"

#include <algorithm>
#include <functional>

#include "advisor/formats/profile_lines.hpp"
#include "advisor/formats/words.hpp"

namespace sadvise::service {
namespace {

constexpr std::size_t max_loaded_bytes = std::size_t{32} << 20U;
constexpr std::size_t pairs_shown = 8;

/// The mean counts waiting for slower ranks, which the least does not. What the job did outside its profiled
/// steps may have been communication too.
Interval share_of(const db::ProfiledTimes& times) {
  const double whole = std::max(times.job_seconds, times.run_seconds);
  return {times.mpi_seconds / whole, times.least_mpi_seconds / whole,
          (times.mpi_seconds + whole - times.run_seconds) / whole};
}

protocol::ProfileRow row_of(Profile profile) {
  const bool has_evidence =
      std::ranges::any_of(profile.collectives, [](const CollectiveUse& use) { return use.bytes > 0; });
  protocol::ProfileRow row{
      .ranks = profile.traffic.ranks,
      .run_seconds = profile.run_seconds,
      .mpi_seconds = profile.mpi_seconds,
      .least_mpi_seconds = profile.least_mpi_seconds,
      .collectives = std::move(profile.collectives),
      .sent_bytes = profile.unlisted_bytes,
      .replaced_broadcasts = profile.replaced_broadcasts,
      .plain_operations = profile.plain_operations,
      .plain_datatypes = profile.plain_datatypes,
      .fast_looks_safe = has_evidence && profile.plain_operations && profile.plain_datatypes};
  std::vector<Transfer>& pairs = profile.traffic.transfers;
  for (const Transfer& pair : pairs) row.sent_bytes += pair.bytes;
  std::ranges::stable_sort(pairs, std::greater{}, &Transfer::bytes);
  pairs.resize(std::min(pairs.size(), pairs_shown));
  row.busiest_pairs = std::move(pairs);
  return row;
}

}  // namespace

std::shared_ptr<const Profiles> load_profiles(db::Database& database) {
  auto profiles = std::make_shared<Profiles>();
  for (db::StepProfile& step : db::load_newest_profiles(database, max_loaded_bytes)) {
    std::vector<Profiles::Entry>& own = profiles->newest[step.user];
    own.push_back({read_words(step.words).tag, std::move(step)});
  }
  for (const db::ProfiledTimes& times : db::load_profiled_times(database))
    profiles->mpi_shares[times.job] = share_of(times);
  return profiles;
}

void save_profile(db::Database& database, db::JobRow job, const protocol::StoreProfile& report) {
  db::save_profile(database, job, report.step, read_profile(report.lines), report.lines);
}

std::map<std::string, protocol::ProfileRow> profile_rows(db::Database& database, db::JobRow job) {
  std::map<std::string, protocol::ProfileRow> rows;
  for (const auto& [step, lines] : db::load_profiles_of(database, job))
    rows[step] = row_of(read_profile(lines));
  return rows;
}

}  // namespace sadvise::service
