#include "advisor/formats/accounting/sacct_row.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "advisor/formats/text/hostlist.hpp"
#include "advisor/formats/text/text.hpp"

namespace sadvise {
namespace {

using Field = SacctField;

/// The 12 of 12, 12_3, 12+0 and 12.batch.
std::optional<std::uint64_t> job_number_in(std::string_view id) {
  const auto ends_number = [](char each) { return each == '_' || each == '+' || each == '.'; };
  return parse_count({id.begin(), std::ranges::find_if(id, ends_number)});
}

bool has_form_of_id(std::string_view text) {
  const std::string_view job = text.substr(0, text.find('.'));
  const std::string_view step = text.substr(job.size());
  return job_number_in(job) &&
         job.find_first_not_of(job.ends_with(']') ? "0123456789_[]-,:%" : "0123456789_+") == job.npos &&
         (is_one_of(step, {"", ".batch", ".extern", ".interactive"}) || parse_count(step.substr(1)));
}

/// In upper case and without "by 123".
std::string state_in(std::string_view cell) {
  std::string state(cell.begin(),
                    std::ranges::find_if(cell, [](char each) { return each == ' ' || each == '+'; }));
  for (char& letter : state) {
    if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
  }
  return state;
}

bool is_running(std::string_view state) {
  return is_one_of(state, {"RUNNING", "SUSPENDED", "COMPLETING", "CONFIGURING"});
}

bool has_ended(std::string_view state) {
  return is_one_of(state, {"COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "OUT_OF_MEMORY", "NODE_FAIL",
                           "PREEMPTED", "REQUEUED", "RESIZING", "BOOT_FAIL", "DEADLINE", "REVOKED"});
}

bool has_form_of_state(std::string_view text) {
  const std::string state = state_in(text);
  const std::string_view rest = text.substr(state.size());
  return (state == "PENDING" || is_running(state) || has_ended(state)) &&
         (rest.size() <= 1 || (rest.starts_with(" by ") && parse_count(rest.substr(4))));
}

bool means_no_limit(std::string_view cell) {
  return is_one_of(cell, {"", "UNLIMITED", "Partition_Limit", "INVALID"});
}

/// Without --noconvert, sacct may write 1,024 as 1K and 1,536 as 1.50K. A spreadsheet may write 12 as 12.0.
/// With three decimals, as in 12.500 or 1.000, the point may be a thousands mark, and there is no count.
std::optional<std::uint32_t> parse_sacct_count(std::string_view text) {
  const bool in_k = text.ends_with('K');
  const double value =
      parse_number(text.substr(0, text.size() - (in_k ? 1 : 0))).value_or(-1) * (in_k ? 1024 : 1);
  const std::size_t point = text.find('.');
  const bool is_whole =
      in_k || (value == std::floor(value) && (point == std::string_view::npos || text.size() - point != 4));
  if (!is_whole || value < 0 || value > std::numeric_limits<std::uint32_t>::max()) return std::nullopt;
  return std::llround(value);
}

struct RunTimes {
  std::optional<UnixTime> submit;
  UnixTime start = 0;
  std::optional<UnixTime> end;

  /// In seconds, and far more where the times contradict each other. Elapsed leaves out suspensions.
  double misfit(std::optional<double> elapsed) const {
    constexpr double contradiction = 1e12;
    constexpr double rounding_seconds = 2;
    const double unexplained = end && elapsed ? static_cast<double>(*end - start) - *elapsed : 0;
    return (submit > start ? contradiction : 0) + (end && *end < start ? contradiction : 0) +
           (unexplained < -rounding_seconds ? contradiction : std::abs(unexplained));
  }
};

/// Of the moments that a row's times may mean, those that agree best, and among equals the earliest.
RunTimes agreeing_times(std::optional<Moments> submit, Moments start, std::optional<Moments> end,
                        std::optional<double> elapsed) {
  const auto chosen = [&](unsigned later) {
    RunTimes times{.start = (later & 2U) != 0 ? start.second : start.first};
    if (submit) times.submit = (later & 4U) != 0 ? submit->second : submit->first;
    if (end) times.end = (later & 1U) != 0 ? end->second : end->first;
    return times;
  };
  RunTimes best = chosen(0);
  for (unsigned later = 1; later < 8 && best.misfit(elapsed) > 0; ++later) {
    if (chosen(later).misfit(elapsed) < best.misfit(elapsed)) best = chosen(later);
  }
  return best;
}

/// Turns the cells of one row into a job, and keeps the first fault that it meets.
class RowParser {
 public:
  RowParser(const SacctCells& cells, SacctTimes& times, EarlierRows& earlier)
      : cells_(cells), times_(times), earlier_(earlier) {}

  SacctRow parse() {
    const Field id = either(Field::id, Field::raw_id);
    if (!job_number_in(cell(id))) return bad(id, "a job id");
    if (is_step(id)) return Skip::step;
    if (fault_) return *fault_;

    std::string state = state_in(cell(Field::state));
    if (state == "PENDING") return Skip::never_started;
    if (is_running(state)) return Skip::not_finished;
    if (!has_ended(state)) return bad(Field::state, "a job state");
    if (is_one_of(cell(Field::start), {"None", "Unknown", "0"}) || cell(Field::nodes) == "None assigned") {
      return Skip::never_started;
    }
    return finished_job(id, std::move(state));
  }

 private:
  /// A spreadsheet turns job 1201 into 1201.0, which also names its first step. But sacct lists a step below
  /// its job, and gives it no user, partition or time limit.
  bool is_step(Field id) {
    const std::size_t point = cell(id).find('.');
    const auto number = parse_count(cell(id).substr(0, point));
    if (point == std::string_view::npos) {
      if (number) note_job(*number, /*is_plain=*/true);
      return false;
    }
    const std::string_view decimals = cell(id).substr(point + 1);
    const bool follows_its_job = number == earlier_.last_job;
    const std::optional<bool> is_marked = has_marks_of_a_job();
    if (!number || (follows_its_job && earlier_.last_was_plain) || is_marked == false) return true;
    if (is_one_of(decimals, {"0", "00"})) {
      if (!is_marked && (follows_its_job || earlier_.has_plain_ids)) return true;
      note_job(*number, /*is_plain=*/false);
      return false;
    }
    const bool may_be_thousands =
        point <= 3 && decimals.size() % 4 == 3 && decimals.find_first_not_of("0123456789.") == decimals.npos;
    if (follows_its_job || !may_be_thousands) return true;
    fault_ = {fmt::format("{} '{:.60}' could be a step or have a thousands mark; write ids with none",
                          name_of(id), cell(id))};
    return false;
  }

  /// Nothing if the dump has none of the columns that would tell.
  std::optional<bool> has_marks_of_a_job() const {
    std::optional<bool> any;
    for (const Field field : {Field::user, Field::partition, Field::limit, Field::raw_limit}) {
      if (cells_[static_cast<std::size_t>(field)]) any = any.value_or(false) || has(field);
    }
    return any;
  }

  void note_job(std::uint64_t number, bool is_plain) {
    earlier_.last_job = number;
    earlier_.last_was_plain = is_plain;
    earlier_.has_plain_ids = earlier_.has_plain_ids || is_plain;
  }

  SacctRow finished_job(Field id, std::string state) {
    SacctJob job{.id = std::string(cell(id).substr(0, cell(id).find('.'))),
                 .cluster = std::string(cell(Field::cluster)),
                 .name = std::string(cell(Field::name)),
                 .user = std::string(cell(either(Field::user, Field::uid))),
                 .account = std::string(cell(Field::account)),
                 .partition = std::string(cell(Field::partition)),
                 .state = std::move(state),
                 .time_limit_seconds = time_limit(),
                 .restarts = count(Field::restarts),
                 .tasks = count(Field::tasks),
                 .cpus = count(either(Field::cpus, Field::allocated_cpus)),
                 .hostlist = std::string(cell(Field::nodes))};
    if (!has(Field::user) && job.user.ends_with(".0")) job.user.resize(job.user.size() - 2);
    if (has(Field::raw_id) || parse_count(job.id)) job.raw_id = count(either(Field::raw_id, id));
    read_times(job);
    if (fault_) return *fault_;
    try {
      job.node_count = count_nodes(job);
    } catch (const Error& error) {
      return BadRow{error.what()};
    }
    if (job.node_count == 0 || job.hostlist.starts_with('#')) return bad(Field::nodes, "a list of nodes");
    if (job.node_count > max_job_nodes)
      return BadRow{fmt::format("the job has {} nodes, and the limit is {}", job.node_count, max_job_nodes)};
    if (std::max(job.elapsed_seconds, job.time_limit_seconds.value_or(0)) > max_job_seconds)
      return BadRow{"its run time or its limit is over a hundred years"};
    return job;
  }

  /// Some logs do not say where a job ran. If they give only its processors, it counts as one node.
  std::uint32_t count_nodes(const SacctJob& job) {
    if (!job.hostlist.empty()) return count_hostlist(job.hostlist);
    return count(Field::node_count).value_or(job.cpus > 0U ? 1 : 0);
  }

  void read_times(SacctJob& job) {
    const Moments start = time(Field::start);
    std::optional<Moments> submit;
    if (has(Field::submit) && cell(Field::submit) != "Unknown") submit = time(Field::submit);
    const std::optional<double> elapsed = stated_elapsed();
    std::optional<Moments> end;
    if (!elapsed) end = time(Field::end);
    if (elapsed && start.is_ambiguous()) end = times_.parse(cell(Field::end));

    RunTimes times = agreeing_times(submit, start, end, elapsed);
    if (submit && submit->is_ambiguous()) {
      // Ids grow with time. So where a later id has an earlier time, the clocks have gone back in between.
      constexpr UnixTime tolerated_seconds = 60;
      const std::uint64_t number = job_number_in(job.id).value_or(0);
      const RunTimes later = agreeing_times(Moments{submit->second, submit->second}, start, end, elapsed);
      if (number > earlier_.repeated_hour_job &&
          submit->first < earlier_.repeated_hour_submit - tolerated_seconds &&
          later.misfit(elapsed) <= times.misfit(elapsed))
        times = later;
      earlier_.repeated_hour_job = number;
      earlier_.repeated_hour_submit = *times.submit;
    }
    if (!elapsed && times.end < times.start) bad(Field::end, "after the start");
    job.submitted_at = times.submit;
    job.started_at = times.start;
    job.elapsed_seconds = elapsed ? *elapsed : static_cast<double>(*times.end - times.start);
  }

  std::string_view cell(Field field) const { return cells_[static_cast<std::size_t>(field)].value_or(""); }
  bool has(Field field) const { return !cell(field).empty(); }
  Field either(Field first, Field second) const { return has(first) || !has(second) ? first : second; }

  BadRow bad(Field field, std::string_view expected) {
    if (!fault_)
      fault_ = {fmt::format("{} is '{:.60}', which is not {}", name_of(field), cell(field), expected)};
    return *fault_;
  }

  template <class Value>
  Value checked(const std::optional<Value>& value, Field field, std::string_view expected) {
    if (!value) bad(field, expected);
    return value.value_or(Value{});
  }

  Moments time(Field field) {
    const std::optional<Moments> moments = times_.parse(cell(field));
    if (const auto zone = moments ? std::nullopt : zone_name_in(cell(field))) {
      bad(field, fmt::format("a time in the local zone; to read {:.20}, set TZ to the cluster's zone, as in "
                             "TZ=Europe/Berlin",
                             *zone));
    }
    return checked(
        moments, field,
        "a time such as 2026-03-01T14:05:09 or 2026-03-01T14:05:09+01:00; unset SLURM_TIME_FORMAT");
  }

  double duration(Field field) {
    return checked(parse_sacct_duration(cell(field)), field, "a duration such as 1-02:03:04");
  }

  std::optional<std::uint32_t> count(Field field) {
    if (!has(field)) return std::nullopt;
    const bool is_negative = cell(field).starts_with('-');
    return checked(parse_sacct_count(cell(field)), field,
                   is_negative ? "a count: it is negative" : "a count with no thousands mark");
  }

  /// Nothing if it must come from the end.
  std::optional<double> stated_elapsed() {
    if (has(Field::raw_elapsed)) return count(Field::raw_elapsed);
    if (has(Field::elapsed) || !has(Field::end)) return duration(Field::elapsed);
    return std::nullopt;
  }

  std::optional<double> time_limit() {
    const Field field = either(Field::limit, Field::raw_limit);
    if (means_no_limit(cell(field))) return std::nullopt;
    return field == Field::limit ? duration(field) : 60.0 * count(field).value_or(0);
  }

  const SacctCells& cells_;
  SacctTimes& times_;
  EarlierRows& earlier_;
  std::optional<BadRow> fault_;
};

}  // namespace

SacctRow parse_sacct_row(const SacctCells& cells, SacctTimes& times, EarlierRows& earlier) {
  return RowParser(cells, times, earlier).parse();
}

bool has_form_of(SacctField field, std::string_view text, SacctTimes& times) {
  switch (field) {
    case Field::id:
    case Field::raw_id:
      return has_form_of_id(text);
    case Field::state:
      return has_form_of_state(text);
    case Field::submit:
    case Field::start:
    case Field::end:
      return is_one_of(text, {"None", "Unknown"}) || times.parse(text);
    case Field::elapsed:
    case Field::limit:
      return means_no_limit(text) || parse_sacct_duration(text);
    case Field::uid:
    case Field::raw_elapsed:
    case Field::raw_limit:
    case Field::restarts:
    case Field::tasks:
    case Field::cpus:
    case Field::allocated_cpus:
    case Field::node_count:
      return means_no_limit(text) || parse_sacct_count(text);
    default:
      return true;
  }
}

}  // namespace sadvise
