#include "advisor/formats/accounting/job_lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "advisor/formats/text/hostlist.hpp"
#include "advisor/formats/text/text.hpp"
#include "models/core/error.hpp"

namespace sadvise {
namespace {

/// Visits the fields before the last two: the nodes, and the job's name, which takes the rest of the line.
template <class Job, class Visit>
void for_each_field(Job& job, Visit visit) {
  [&](auto&... fields) { (visit(fields), ...); }(
      job.id, job.raw_id, job.cluster, job.submitted_at, job.restarts, job.user, job.account, job.partition,
      job.state, job.started_at, job.elapsed_seconds, job.time_limit_seconds, job.tasks, job.cpus);
}

using JobLine = fmt::memory_buffer;

void put_text(std::string_view text, char replaced_by_blank, JobLine& line) {
  line.resize(line.size() + text.size());
  std::ranges::replace_copy(text, line.end() - text.size(), replaced_by_blank, ' ');
}

void put(const std::string& text, JobLine& line) { put_text(text, '\t', line); }

template <class Number>
void put(Number number, JobLine& line) {
  if constexpr (std::floating_point<Number>) {
    // A time limit is read back as a count, so a million must not become 1e+06.
    if (number == std::trunc(number) && std::abs(number) <= max_job_seconds)
      return put(static_cast<std::int64_t>(number), line);
  }
  constexpr std::size_t max_letters = 32;
  line.resize(line.size() + max_letters);
  line.resize(std::to_chars(line.end() - max_letters, line.end(), number).ptr - line.begin());
}

template <class Number>
void put(const std::optional<Number>& number, JobLine& line) {
  if (number) put(*number, line);
}

void take(std::string_view cell, std::string& text) {
  if (!cell.empty()) text = cell;
}

template <class Number>
void take(std::string_view cell, Number& number) {
  const auto [end, fault] = std::from_chars(cell.begin(), cell.end(), number);
  if (fault != std::errc{} || end != cell.end()) {
    throw Error("cannot import the jobs: '" + std::string(cell.substr(0, 40)) + "' is not a number");
  }
}

template <class Number>
void take(std::string_view cell, std::optional<Number>& number) {
  if (!cell.empty()) take(cell, number.emplace());
}

std::string_view cut(std::string_view& text, char separator) {
  const std::string_view piece = text.substr(0, text.starts_with(separator) ? 0 : text.find(separator));
  text.remove_prefix(std::min(piece.size() + 1, text.size()));
  return piece;
}

/// Several times faster than std::count.
std::size_t count_lines(std::string_view lines) {
  std::size_t count = 0;
  for (; !lines.empty(); cut(lines, '\n')) ++count;
  return count;
}

}  // namespace

void append_job_line(SacctJob&& job, std::string& lines) {
  job.submitted_at = job.submitted_at.value_or(job.started_at);
  job.restarts = job.restarts.value_or(0);
  if (job.raw_id && parse_count(job.id) == *job.raw_id) job.raw_id.reset();
  if (job.time_limit_seconds) job.time_limit_seconds = std::trunc(*job.time_limit_seconds);
  JobLine line;
  for_each_field(job, [&](const auto& field) {
    put(field, line);
    line.push_back('\t');
  });
  job.hostlist.empty() ? put('#' + std::to_string(job.node_count), line) : put(job.hostlist, line);
  line.push_back('\t');
  put_text(job.name, '\n', line);
  line.push_back('\n');
  lines.append(line.data(), line.size());
}

std::vector<JobRecord> read_job_lines(std::string_view lines) {
  std::vector<JobRecord> jobs;
  jobs.reserve(count_lines(lines));
  while (!lines.empty()) {
    std::string_view line = cut(lines, '\n');
    JobRecord& job = jobs.emplace_back();
    job.imported = true;
    for_each_field(job, [&](auto& field) { take(cut(line, '\t'), field); });
    if (const std::string_view nodes = cut(line, '\t'); nodes.starts_with('#')) {
      take(nodes.substr(1), job.node_count);
    } else {
      job.nodes = nodes;
      job.node_count = count_hostlist(nodes);
    }
    job.name = line;
    if (job.node_count > max_job_nodes) {
      throw Error("cannot import job " + job.id.substr(0, 40) + ": it has over " +
                  std::to_string(max_job_nodes) + " nodes");
    }
    const double seconds = job.elapsed_seconds.value_or(-1);
    if (job.node_count == 0 || !job.started_at || !(seconds >= 0 && seconds <= max_job_seconds)) {
      throw Error("cannot import job " + job.id.substr(0, 40) + ": it is not a run that has ended");
    }
  }
  return jobs;
}

}  // namespace sadvise
