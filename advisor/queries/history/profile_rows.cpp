#include "advisor/queries/history/profile_rows.hpp"

#include <algorithm>
#include <functional>

namespace sadvise::queries {

protocol::ProfileRow profile_row(Profile profile) {
  constexpr std::size_t pairs_shown = 8;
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
      .fast_looks_safe = has_evidence && profile.plain_operations && profile.plain_datatypes,
      .own_schedules = std::move(profile.own_schedules)};
  std::vector<Transfer>& pairs = profile.traffic.transfers;
  for (const Transfer& pair : pairs) row.sent_bytes += pair.bytes;
  std::ranges::stable_sort(pairs, std::greater{}, &Transfer::bytes);
  pairs.resize(std::min(pairs.size(), pairs_shown));
  row.busiest_pairs = std::move(pairs);
  return row;
}

}  // namespace sadvise::queries
