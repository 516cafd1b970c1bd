#include "advisor/learn/profiles.hpp"

#include <algorithm>

#include "advisor/formats/config/words.hpp"

namespace sadvise {
namespace {

constexpr std::size_t max_loaded_bytes = std::size_t{32} << 20U;

/// The mean counts waiting for slower ranks, which the least does not. What the job did outside its profiled
/// steps may have been communication too.
Interval share_of(const db::ProfiledTimes& times) {
  const double whole = std::max(times.job_seconds, times.run_seconds);
  return {times.mpi_seconds / whole, times.least_mpi_seconds / whole,
          (times.mpi_seconds + whole - times.run_seconds) / whole};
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

}  // namespace sadvise
