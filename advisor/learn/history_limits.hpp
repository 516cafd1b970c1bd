#pragma once

#include "models/statistics/run_log.hpp"

namespace sadvise {

/// What keeps the time and the memory of learning from growing with a site's age.
struct HistoryLimits {
  /// So few are fitted in a fraction of a second. They are fitted afresh each time, and nothing is stored.
  RunBudget unstored_runs{25'000, 400'000};
  /// A whole fit has the latest runs.
  RunBudget latest_runs{200'000, 6'000'000};
  /// It also has earlier ones of the workloads that are rare among those, so that one large array cannot
  /// displace all else.
  RunBudget earlier_runs{25'000, 750'000};
  /// How far back those are sought.
  std::size_t searched_runs = 2'000'000;
  /// With more jobs since the stored fit, a whole fit takes its place.
  std::size_t added_jobs = 5000;
  /// The advice to a job rests on its program's last profile, if that is among so many latest ones.
  std::int64_t profiles_for_advice = 200'000;
};

}  // namespace sadvise
