#include "advisor/formats/accounting/sacct_row.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "advisor/formats/text/csv.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "advisor/formats/text/text.hpp"
#include "models/core/plural.hpp"

namespace sadvise {
namespace {

// clang-format off
enum class Field {
  id, raw_id, cluster, name, user, uid, account, partition, state, submit, start, end, elapsed, raw_elapsed,
  limit, raw_limit, restarts, tasks, cpus, allocated_cpus, nodes
};
constexpr auto names_of(Field) {
  return std::array{
      "JobID", "JobIDRaw", "Cluster", "JobName", "User", "UID", "Account", "Partition", "State", "Submit", "Start",
      "End", "Elapsed", "ElapsedRaw", "Timelimit", "TimelimitRaw", "Restarts", "NTasks", "NCPUS", "AllocCPUS",
      "NodeList"};
}
// clang-format on
constexpr std::size_t field_count = names_of(Field{}).size();

std::vector<std::string_view> cells_of(std::string_view line, char separator) {
  std::vector<std::string_view> cells;
  cells.reserve(field_count);
  for (std::size_t begin = 0; begin <= line.size(); begin += cells.back().size() + 1) {
    cells.push_back(line.substr(begin, line.find(separator, begin) - begin));
  }
  return cells;
}

std::optional<std::size_t> field_named(std::string_view lower_name) {
  for (std::size_t field = 0; field < field_count; ++field) {
    if (lower_case(names_of(Field{})[field]) == lower_name) return field;
  }
  return std::nullopt;
}

/// Turns the cells of one row into a job, and keeps the first fault that it meets.
class RowParser {
 public:
  explicit RowParser(SacctTimes& times) : times_(times) {}

  void set(std::size_t field, std::string_view text) { cells_[field] = trimmed(text); }

  SacctRow parse() {
    const Field id = either(Field::id, Field::raw_id);
    const std::string_view job_part = cell(id).substr(0, cell(id).find('.'));
    if (!parse_count(job_part.substr(0, job_part.find_first_of("_+")))) return bad(id, "a job id");
    if (job_part.size() < cell(id).size()) return Skip::step;

    std::string state(cell(Field::state).substr(0, cell(Field::state).find_first_of(" +")));
    for (char& letter : state) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
    if (state == "PENDING") return Skip::never_started;
    if (is_one_of(state, {"RUNNING", "SUSPENDED", "COMPLETING", "CONFIGURING"})) return Skip::not_finished;
    if (!is_one_of(state, {"COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "OUT_OF_MEMORY", "NODE_FAIL",
                           "PREEMPTED", "REQUEUED", "RESIZING", "BOOT_FAIL", "DEADLINE", "REVOKED"})) {
      return bad(Field::state, "a job state");
    }
    if (is_one_of(cell(Field::start), {"None", "Unknown", "0"}) || cell(Field::nodes) == "None assigned") {
      return Skip::never_started;
    }
    return finished_job(id, std::move(state));
  }

 private:
  SacctRow finished_job(Field id, std::string state) {
    SacctJob job{.id = std::string(cell(id)),
                 .cluster = std::string(cell(Field::cluster)),
                 .name = std::string(cell(Field::name)),
                 .user = std::string(cell(either(Field::user, Field::uid))),
                 .account = std::string(cell(Field::account)),
                 .partition = std::string(cell(Field::partition)),
                 .state = std::move(state),
                 .started_at = time(Field::start),
                 .time_limit_seconds = time_limit(),
                 .restarts = count(Field::restarts),
                 .tasks = count(Field::tasks),
                 .cpus = count(either(Field::cpus, Field::allocated_cpus)),
                 .hostlist = std::string(cell(Field::nodes))};
    if (has(Field::raw_id) || parse_count(job.id)) job.raw_id = count(either(Field::raw_id, id));
    if (has(Field::submit) && cell(Field::submit) != "Unknown") job.submitted_at = time(Field::submit);
    job.elapsed_seconds = elapsed(job.started_at);
    if (fault_) return *fault_;
    try {
      job.node_count = count_hostlist(job.hostlist);
    } catch (const Error& error) {
      return BadRow{error.what()};
    }
    if (job.node_count == 0) return bad(Field::nodes, "a list of nodes");
    return job;
  }

  std::string_view cell(Field field) const { return cells_[static_cast<std::size_t>(field)]; }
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

  UnixTime time(Field field) {
    return checked(times_.parse(cell(field)), field,
                   "a time such as 2026-03-01T14:05:09; unset SLURM_TIME_FORMAT");
  }

  double duration(Field field) {
    return checked(parse_sacct_duration(cell(field)), field, "a duration such as 1-02:03:04");
  }

  /// Without --noconvert, sacct may write 1,024 as 1K and 1,536 as 1.50K.
  std::optional<std::uint32_t> count(Field field) {
    if (!has(field)) return std::nullopt;
    const std::string_view text = cell(field);
    const bool in_k = text.ends_with('K');
    const double value =
        parse_number(text.substr(0, text.size() - (in_k ? 1 : 0))).value_or(-1) * (in_k ? 1024 : 1);
    // A spreadsheet may write 12 as 12.0, which is accepted. With three decimals, as in 1.000, the point is
    // probably a thousands mark.
    const std::size_t point = text.find('.');
    const bool is_whole =
        in_k || (value == std::floor(value) && (point == std::string_view::npos || text.size() - point != 4));
    if (is_whole && value >= 0 && value <= std::numeric_limits<std::uint32_t>::max())
      return std::llround(value);
    bad(field, "a count with no thousands mark");
    return std::nullopt;
  }

  double elapsed(UnixTime started_at) {
    if (has(Field::raw_elapsed)) return count(Field::raw_elapsed).value_or(0);
    if (has(Field::elapsed) || !has(Field::end)) return duration(Field::elapsed);
    const UnixTime ended_at = time(Field::end);
    if (ended_at < started_at) bad(Field::end, "after the start");
    return ended_at - started_at;
  }

  std::optional<double> time_limit() {
    const Field field = either(Field::limit, Field::raw_limit);
    if (is_one_of(cell(field), {"", "UNLIMITED", "Partition_Limit", "INVALID"})) return std::nullopt;
    return field == Field::limit ? duration(field) : 60.0 * count(field).value_or(0);
  }

  SacctTimes& times_;
  std::array<std::string_view, field_count> cells_;
  std::optional<BadRow> fault_;
};

}  // namespace

std::optional<SacctLayout> SacctLayout::from_header(std::string_view line) {
  for (const char separator : {'|', ';', '\t', ','}) {
    SacctLayout layout;
    layout.separator_ = separator;
    layout.may_quote_ = separator != '|' || line.find('"') != std::string_view::npos;
    std::size_t known = 0;
    for (const std::string& cell : split_cells(line, separator)) {
      std::string name = lower_case(cell);
      std::erase_if(name, [](char letter) { return letter == ' ' || letter == '_'; });
      if (is_one_of(name, {"jobname", "submitline", "workdir", "constraints", "extra"}) ||
          name.ends_with("comment")) {
        layout.free_text_.insert(name == "jobname" ? layout.free_text_.begin() : layout.free_text_.end(),
                                 layout.fields_.size());
      }
      layout.fields_.push_back(field_named(name));
      known += layout.fields_.back().has_value();
    }
    // A title line may mention column names between commas, so a comma-separated header must have all
    // required columns.
    if (separator == ',' ? layout.missing_columns().empty() : known >= 2) return layout;
  }
  return std::nullopt;
}

std::vector<std::string> SacctLayout::missing_columns() const {
  std::vector<std::string> missing;
  const auto need = [&](std::initializer_list<Field> any_of) {
    const auto present = [&](Field field) {
      return std::ranges::count(fields_, static_cast<std::size_t>(field)) > 0;
    };
    if (std::ranges::none_of(any_of, present)) missing.emplace_back(name_of(*any_of.begin()));
  };
  need({Field::id, Field::raw_id});
  need({Field::name});
  need({Field::start});
  need({Field::elapsed, Field::raw_elapsed, Field::end});
  need({Field::state});
  need({Field::nodes});
  return missing;
}

SacctRow SacctLayout::parse(std::string_view line, SacctTimes& times) const {
  std::vector<std::string_view> cells = cells_of(line, separator_);
  std::vector<std::string> unquoted;
  if (may_quote_ && line.find('"') != std::string_view::npos) unquoted = split_cells(line, separator_);
  if (!unquoted.empty() && unquoted.size() <= fields_.size()) cells.assign(unquoted.begin(), unquoted.end());
  // Extra commas cannot be repaired, since they may belong to the node list or to the job's name.
  if (cells.size() < fields_.size() || (separator_ == ',' && cells.size() > fields_.size())) {
    return BadRow{fmt::format("the row has {}, and the header {}{}", quantity(cells.size(), "column"),
                              fields_.size(),
                              cells.size() > fields_.size() ? "; a cell with a comma needs quotes" : "")};
  }
  const std::size_t surplus = cells.size() - fields_.size();
  const auto parse_with = [&](std::size_t wide_column) {
    RowParser parser(times);
    for (std::size_t column = 0; column < fields_.size(); ++column) {
      const std::string_view first = cells[column + (column > wide_column ? surplus : 0)];
      const std::string_view last = cells[column + (column >= wide_column ? surplus : 0)];
      if (const auto field = fields_[column]) parser.set(*field, {first.begin(), last.end()});
    }
    return parser.parse();
  };
  if (surplus == 0) return parse_with(0);
  SacctRow row;
  for (const std::size_t column : free_text_) {
    row = parse_with(column);
    if (!std::holds_alternative<BadRow>(row)) break;
  }
  return row;
}

}  // namespace sadvise
