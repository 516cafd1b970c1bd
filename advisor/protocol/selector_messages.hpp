#pragma once

#include <charconv>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What the selector and the daemon say over their socket: one message each way for each connection. This
// header is compiled into slurmctld too, so it needs only the standard library.
//
// A message is a list of KEY=VALUE fields, each ended by a zero byte. Nodes go by name or by their position
// in the question, and never by their index in Slurm's table, which can change at any time.

namespace sadvise::protocol::selector {

inline constexpr const char* socket_folder = "/run/sadvise";
inline constexpr const char* socket_path = "/run/sadvise/select.sock";

inline constexpr std::size_t max_message_bytes = std::size_t{1} << 20U;
inline constexpr std::size_t max_record_bytes = std::size_t{64} << 10U;
inline constexpr std::size_t max_proposals = 5;
inline constexpr std::uint64_t max_deadline_ms = 100;

/// A whole number, or nothing for any other text.
inline std::optional<std::uint64_t> number_in(std::string_view text) {
  std::uint64_t number = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  return failure == std::errc{} && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

class Fields {
 public:
  explicit Fields(std::string_view kind) { add("sadvise/1", kind); }

  /// Nothing unless `bytes` is a whole message of this kind.
  static std::optional<Fields> decode(std::string_view bytes, std::string_view kind) {
    Fields fields(kind);
    if (bytes.size() > max_message_bytes || !bytes.starts_with(fields.bytes_)) return std::nullopt;
    bytes.remove_prefix(fields.bytes_.size());
    for (std::size_t end = 0; (end = bytes.find('\0')) != std::string_view::npos;
         bytes.remove_prefix(end + 1)) {
      if (end == 0) return bytes.size() == 1 ? std::optional(std::move(fields)) : std::nullopt;
      const std::size_t equals = bytes.substr(0, end).find('=');
      if (equals == std::string_view::npos) break;
      fields.values_[std::string(bytes.substr(0, equals))].emplace_back(
          bytes.substr(equals + 1, end - equals - 1));
    }
    return std::nullopt;
  }

  /// An empty field ends it, so that a message that was cut short is not taken for a whole one.
  std::string encode() const { return bytes_ + '\0'; }

  void add(std::string_view key, std::string_view value) {
    bytes_.append(key).append("=").append(value.substr(0, value.find('\0'))).push_back('\0');
  }
  void add(std::string_view key, std::uint64_t value) { add(key, std::to_string(value)); }

  // These read a decoded message.
  std::vector<std::string> all(const std::string& key) const {
    const auto found = values_.find(key);
    return found == values_.end() ? std::vector<std::string>{} : found->second;
  }
  std::string text(const std::string& key) const {
    const auto found = values_.find(key);
    return found == values_.end() ? "" : found->second.front();
  }
  std::optional<std::uint64_t> number(const std::string& key) const { return number_in(text(key)); }

 private:
  std::string bytes_;
  std::map<std::string, std::vector<std::string>> values_;
};

/// A job, as the variables that Slurm would give its PrologSlurmctld.
struct JobVariables {
  std::map<std::string, std::string> values;

  std::string text(const std::string& name) const {
    const auto found = values.find(name);
    return found == values.end() ? "" : found->second;
  }
  std::optional<std::uint64_t> number(const std::string& name) const { return number_in(text(name)); }

  /// The sum of SLURM_JOB_CPUS_PER_NODE, such as "4(x2),1". It is 0 if Slurm has selected nothing.
  std::uint64_t cpus() const {
    const std::string list = text("SLURM_JOB_CPUS_PER_NODE");
    std::uint64_t sum = 0;
    for (std::string_view rest = list; !rest.empty();) {
      const std::string_view run = rest.substr(0, rest.find(','));
      rest.remove_prefix(std::min(rest.size(), run.size() + 1));
      const std::size_t times = run.find("(x");
      const std::string_view nodes = times == std::string_view::npos ? "1)" : run.substr(times + 2);
      sum += number_in(run.substr(0, times)).value_or(0) *
             number_in(nodes.substr(0, nodes.find(')'))).value_or(0);
    }
    return sum;
  }
};

// A node's letter in Question::states.
inline constexpr char idle = 'i';
inline constexpr char in_use = 'u';
/// In use since a job was moved there off an idle node. Slurm would have packed later jobs onto that idle
/// node, so they may share this one instead. Otherwise each small job would be moved to an idle node of its
/// own.
inline constexpr char substitute = 's';
/// Powered down, booting or completing.
inline constexpr char not_ready = 'n';

/// A node's letter in a set of nodes.
inline constexpr char included = '1';
inline constexpr char left_out = '0';

/// Slurm has selected nodes for a job, which may start on them now.
struct Question {
  JobVariables job;
  /// The nodes that Slurm could choose from, as a hostlist. The next two have a letter for each.
  std::string offer;
  std::string states;
  /// Slurm's own choice.
  std::string baseline;
};

struct Answer {
  /// Sets within which Slurm is to select again, in turn, until a result is as good as the baseline.
  std::vector<std::string> proposals;
  /// A letter for each node. A result must have as many nodes of each letter as the baseline.
  std::string groups;
  /// The daemon gets this back if the job starts, so it need not remember its answers.
  std::string record;
};

struct Counts {
  /// Every start since slurmctld's own.
  std::uint64_t starts = 0;
  /// Those on which the daemon decided in time, and those of them that got other nodes.
  std::uint64_t decided = 0;
  std::uint64_t moved = 0;
  /// Those that needed a decision and got none.
  std::uint64_t missed = 0;
};

struct Start {
  std::uint64_t job = 0;
  /// A hostlist. Empty unless the job was moved.
  std::string moved_to;
  std::string record;
};

/// Sent a few times a second, outside slurmctld's locks.
struct Report {
  Counts counts;
  std::vector<Start> starts;
};

/// The reply to a Report.
struct Settings {
  std::uint64_t deadline_ms = 0;
  /// A one-node job needs a question only if it lands on one of these.
  std::vector<std::string> slow_nodes;
};

inline std::string encode(const Question& question) {
  Fields fields("question");
  for (const auto& [name, value] : question.job.values)
    fields.add("variable", std::string(name).append("=").append(value));
  fields.add("offer", question.offer);
  fields.add("states", question.states);
  fields.add("baseline", question.baseline);
  return fields.encode();
}

inline std::optional<Question> decode_question(std::string_view bytes) {
  const auto fields = Fields::decode(bytes, "question");
  if (!fields) return std::nullopt;
  Question question{{}, fields->text("offer"), fields->text("states"), fields->text("baseline")};
  for (const std::string& variable : fields->all("variable")) {
    const std::size_t equals = variable.find('=');
    question.job.values[variable.substr(0, equals)] = variable.substr(equals + 1);
  }
  return question.states.size() == question.baseline.size() ? std::optional(std::move(question))
                                                            : std::nullopt;
}

inline std::string encode(const Answer& answer) {
  Fields fields("answer");
  for (const std::string& proposal : answer.proposals) fields.add("proposal", proposal);
  fields.add("groups", answer.groups);
  fields.add("record", answer.record);
  return fields.encode();
}

/// Nothing unless it fits an offer of that many nodes.
inline std::optional<Answer> decode_answer(std::string_view bytes, std::size_t nodes) {
  const auto fields = Fields::decode(bytes, "answer");
  if (!fields) return std::nullopt;
  Answer answer{fields->all("proposal"), fields->text("groups"), fields->text("record")};
  if (answer.proposals.size() > max_proposals || answer.record.size() > max_record_bytes) return std::nullopt;
  for (const std::string& proposal : answer.proposals) {
    if (proposal.size() != nodes || answer.groups.size() != nodes) return std::nullopt;
  }
  return answer;
}

inline std::string encode(const Report& report) {
  Fields fields("report");
  fields.add("starts", report.counts.starts);
  fields.add("decided", report.counts.decided);
  fields.add("moved", report.counts.moved);
  fields.add("missed", report.counts.missed);
  for (const Start& start : report.starts) {
    fields.add("job", start.job);
    fields.add("moved_to", start.moved_to);
    fields.add("record", start.record);
  }
  return fields.encode();
}

inline std::optional<Report> decode_report(std::string_view bytes) {
  const auto fields = Fields::decode(bytes, "report");
  if (!fields) return std::nullopt;
  const auto count = [&](const std::string& key) { return fields->number(key).value_or(0); };
  Report report{{count("starts"), count("decided"), count("moved"), count("missed")}};
  const auto jobs = fields->all("job");
  const auto nodes = fields->all("moved_to");
  const auto records = fields->all("record");
  if (nodes.size() != jobs.size() || records.size() != jobs.size()) return std::nullopt;
  for (std::size_t index = 0; index < jobs.size(); ++index)
    report.starts.push_back({number_in(jobs[index]).value_or(0), nodes[index], records[index]});
  return report;
}

inline std::string encode(const Settings& settings) {
  Fields fields("settings");
  fields.add("deadline_ms", settings.deadline_ms);
  for (const std::string& node : settings.slow_nodes) fields.add("slow_node", node);
  return fields.encode();
}

inline std::optional<Settings> decode_settings(std::string_view bytes) {
  const auto fields = Fields::decode(bytes, "settings");
  const std::uint64_t deadline_ms = fields ? fields->number("deadline_ms").value_or(0) : 0;
  if (deadline_ms == 0 || deadline_ms > max_deadline_ms) return std::nullopt;
  return Settings{deadline_ms, fields->all("slow_node")};
}

}  // namespace sadvise::protocol::selector
