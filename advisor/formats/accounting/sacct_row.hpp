#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "advisor/formats/accounting/sacct.hpp"
#include "advisor/formats/accounting/sacct_time.hpp"

namespace sadvise {

/// The columns that are used.
// clang-format off
enum class SacctField {
  id, raw_id, cluster, name, user, uid, account, partition, state, submit, start, end, elapsed, raw_elapsed,
  limit, raw_limit, restarts, tasks, cpus, allocated_cpus, node_count, nodes
};
constexpr auto names_of(SacctField) {
  return std::array{
      "JobID", "JobIDRaw", "Cluster", "JobName", "User", "UID", "Account", "Partition", "State", "Submit", "Start",
      "End", "Elapsed", "ElapsedRaw", "Timelimit", "TimelimitRaw", "Restarts", "NTasks", "NCPUS", "AllocCPUS",
      "NNodes", "NodeList"};
}
// clang-format on

/// By field. Nothing where the dump lacks the column.
using SacctCells = std::array<std::optional<std::string_view>, names_of(SacctField{}).size()>;

struct BadRow {
  std::string cause;
};

using SacctRow = std::variant<SacctJob, Skip, BadRow>;

/// What the rows above say about the next one.
struct EarlierRows {
  /// The last job whose id was a number alone, and whether that was written as 12 and not as 12.0.
  std::optional<std::uint64_t> last_job;
  bool last_was_plain = false;
  bool has_plain_ids = false;
  /// The last job that was submitted in the hour that occurs twice.
  std::uint64_t repeated_hour_job = 0;
  UnixTime repeated_hour_submit = 0;
};

/// The job in one row, or why there is none. It adds the row to `earlier`.
SacctRow parse_sacct_row(const SacctCells& cells, SacctTimes& times, EarlierRows& earlier);

/// Whether sacct could have written this text in a column of ids, states, times, durations or counts. Any
/// text has the form of the other fields.
bool has_form_of(SacctField field, std::string_view text, SacctTimes& times);

}  // namespace sadvise
