#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <istream>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "models/core/names.hpp"
#include "models/core/records.hpp"

namespace sadvise {

/// Prints every column that read_sacct uses, with the free text last.
inline constexpr const char* sacct_command =
    "sacct -a -X -D -P -S now-90days -o "
    "JobID,JobIDRaw,Cluster,User,Account,Partition,Submit,Start,Elapsed,Timelimit,State,NCPUS,NodeList,"
    "JobName";

/// A job that has run and ended. Text is valid UTF-8, and empty where its column is absent.
struct SacctJob {
  /// As people write it: "12", "12_3" or "12+0".
  std::string id;
  /// Slurm's own number, which differs for array tasks and heterogeneous parts.
  std::optional<std::uint32_t> raw_id;
  std::string cluster;
  std::string name;
  /// The name, or else the UID.
  std::string user;
  std::string account;
  std::string partition;
  /// In upper case and without "by 123".
  std::string state;
  std::optional<UnixTime> submitted_at;
  UnixTime started_at = 0;
  double elapsed_seconds = 0;
  std::optional<double> time_limit_seconds;
  std::optional<std::uint32_t> restarts;
  std::optional<std::uint32_t> tasks;
  std::optional<std::uint32_t> cpus;
  /// Empty if the log does not say where jobs ran.
  std::string hostlist;
  std::uint32_t node_count = 0;
};

enum class Skip { not_data, step, never_started, not_finished, bad };
constexpr auto names_of(Skip) {
  return std::array{"not_data", "step", "never_started", "not_finished", "bad"};
}

/// For people, beside a count: "jobs that never started".
const char* explanation_of(Skip skip);

inline constexpr std::size_t max_sacct_line_bytes = std::size_t{1} << 20U;
inline constexpr std::size_t max_sacct_problems = 20;
/// As many as Slurm allows in one range. Every node that a job names takes memory in each later report.
inline constexpr std::uint32_t max_job_nodes = 65'536;

/// `rows` counts every line but the first header and those that continue a row, and is the jobs plus all that
/// were skipped.
struct SacctSummary {
  std::size_t rows = 0;
  std::size_t jobs = 0;
  std::map<Skip, std::size_t> skipped;
  /// "NAME:LINE: CAUSE" for the first bad rows.
  std::vector<std::string> problems;
};

using SacctHandler = std::function<void(SacctJob&& job, std::uint64_t bytes_read)>;

/// Reads the output of `sacct -P` or `-p` with any delimiter, or the same as CSV, as a stream, and hands over
/// each job. Dumps may be joined end to end, each with its header; a job that is in two of them is handed
/// over twice. Dates without a zone are local. A bad row is skipped, but a missing header or column, input
/// that is not text, or a great many rows before the first valid one, is an Error.
SacctSummary read_sacct(std::istream& input, const std::string& file_name, const SacctHandler& handle);

}  // namespace sadvise
