#include "advisor/formats/accounting/job_lines.hpp"

#include <algorithm>
#include <charconv>

#include "advisor/formats/accounting/sacct.hpp"
#include "advisor/formats/text/hostlist.hpp"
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

void put(const std::string& text, std::string& line) {
  line += text;
  std::replace(line.end() - std::ssize(text), line.end(), '\t', ' ');
}

template <class Number>
void put(Number number, std::string& line) {
  std::array<char, 32> digits{};
  line.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
}

template <class Number>
void put(const std::optional<Number>& number, std::string& line) {
  if (number) put(*number, line);
}

void take(std::string_view cell, std::string& text) { text = cell; }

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
  const std::string_view piece = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(piece.size() + 1, text.size()));
  return piece;
}

}  // namespace

void append_job_line(const JobRecord& job, std::string& lines) {
  for_each_field(job, [&](const auto& field) {
    put(field, lines);
    lines += '\t';
  });
  put(job.nodes.empty() ? '#' + std::to_string(job.node_count) : job.nodes, lines);
  (lines += '\t') += job.name;
  std::replace(lines.end() - std::ssize(job.name), lines.end(), '\n', ' ');
  lines += '\n';
}

std::vector<JobRecord> read_job_lines(std::string_view lines) {
  std::vector<JobRecord> jobs;
  jobs.reserve(std::ranges::count(lines, '\n'));
  while (!lines.empty()) {
    std::string_view line = cut(lines, '\n');
    JobRecord& job = jobs.emplace_back(JobRecord{.imported = true});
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
