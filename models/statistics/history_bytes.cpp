#include "models/statistics/history_bytes.hpp"

#include <tuple>
#include <type_traits>

#include "models/core/error.hpp"
#include "models/statistics/forecaster.hpp"

namespace sadvise {

template <class Value, class Type>
concept MaybeConst = std::is_same_v<std::remove_const_t<Value>, Type>;

/// What is stored of each type that cannot be copied as plain bytes. The lists serve for writing and for
/// reading.
struct StoredMembers {
  static auto of(MaybeConst<History> auto& history) {
    return std::tie(history.log_, history.node_types_, history.breakdowns_, history.health_.nodes,
                    history.health_.switches, history.workloads_, *history.forecaster_, history.judged_from_);
  }
  static auto of(MaybeConst<RunLog> auto& log) {
    return std::tie(log.extent_, log.runs_, log.nodes_, log.workloads_, log.latest_cpus_, log.only_program_,
                    log.pools_, log.node_names_, log.partitions_, log.changes_);
  }
  static auto of(MaybeConst<WorkloadKey> auto& key) {
    return std::tie(key.user, key.tag, key.program, key.name, key.nodes, key.tasks);
  }
  static auto of(MaybeConst<Health> auto& health) {
    return std::tie(health.name, health.verdict, health.is_in_doubt, health.runs, health.slowdown,
                    health.spread, health.slow_periods, health.failing_periods, health.expected,
                    health.harms_one_node_jobs);
  }
  static auto of(MaybeConst<SlowPeriod> auto& period) {
    return std::tie(period.first_slow_at, period.last_good_at, period.cleared_at, period.slowdown,
                    period.probability, period.alternatives, period.runs, period.timeouts,
                    period.is_confirmed);
  }
  static auto of(MaybeConst<FailingPeriod> auto& period) {
    return std::tie(period.first_failed_at, period.last_good_at, period.cleared_at, period.runs,
                    period.failures, period.expected_failures, period.probability, period.alternatives,
                    period.is_confirmed);
  }
  static auto of(MaybeConst<Workload> auto& workload) {
    return std::tie(workload.index, workload.kind, workload.variability, workload.shifts,
                    workload.sensitivity, workload.hops, workload.excess_node_hours, workload.trials);
  }
  static auto of(MaybeConst<Trial> auto& trial) {
    return std::tie(trial.change, trial.runs_with, trial.runs_without, trial.ratio, trial.withdrawn);
  }
  static auto of(MaybeConst<Forecaster> auto& forecaster) {
    return std::tie(forecaster.type_of_node_, forecaster.like_groups_.of_workload_,
                    forecaster.like_groups_.wider_groups_, forecaster.groups_, forecaster.ended_,
                    forecaster.usual_losses_, forecaster.factors_.classes_,
                    forecaster.factors_.excess_misses_, forecaster.longest_log_seconds_);
  }

  static History blank_history() {
    History history;
    history.forecaster_ = std::make_shared<Forecaster>();
    return history;
  }
};

namespace {

/// Raise it with any change to what a fit derives, or to the members above.
constexpr std::size_t history_version = 3;
/// The sizes tell machines apart, and notice most changes for which the version was not raised.
constexpr std::array stored_layout{
    history_version, sizeof(History),    sizeof(LoggedRun),     sizeof(Breakdown),  sizeof(Workload),
    sizeof(Health),  sizeof(SlowPeriod), sizeof(FailingPeriod), sizeof(Forecaster), sizeof(PastRun)};

template <class Value>
concept PlainBytes = std::is_trivially_copyable_v<Value>;
template <class Value>
concept PlainSequence = PlainBytes<typename Value::value_type> && requires(Value value) {
  value.data();
};

/// Gives each piece of a value's bytes to `Take`.
template <class Take>
class ByteWriter {
 public:
  explicit ByteWriter(Take take) : take_(take) {}

  template <class Value>
  void write(const Value& value) {
    if constexpr (PlainBytes<Value>) {
      append(&value, sizeof(value));
    } else if constexpr (PlainSequence<Value>) {
      write(value.size());
      append(value.data(), value.size() * sizeof(typename Value::value_type));
    } else if constexpr (requires { value.begin(); }) {
      write(value.size());
      for (const auto& element : value) write(element);
    } else {
      std::apply([this](const auto&... members) { (this->write(members), ...); }, StoredMembers::of(value));
    }
  }

  template <class Key, class Mapped>
  void write(const std::pair<Key, Mapped>& entry) {
    write(entry.first);
    write(entry.second);
  }

  template <class Value, class Map>
  void write(const Numbering<Value, Map>& numbering) {
    write(numbering.size());
    for (std::uint32_t number = 0; number < numbering.size(); ++number) write(numbering[number]);
  }

 private:
  void append(const void* data, std::size_t size) {
    take_(std::string_view(static_cast<const char*>(data), size));
  }

  Take take_;
};

template <class... Values>
std::string bytes_of(const Values&... values) {
  // They are counted first, since a string that grows takes up to three times its size.
  std::size_t size = 0;
  (ByteWriter([&](std::string_view piece) { size += piece.size(); }).write(values), ...);
  std::string bytes;
  bytes.reserve(size);
  (ByteWriter([&](std::string_view piece) { bytes += piece; }).write(values), ...);
  return bytes;
}

class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  template <class Value>
  Value next() {
    Value value{};
    read(value);
    return value;
  }

  template <class Value>
  void read(Value& value) {
    if constexpr (PlainBytes<Value>) {
      copy_to(&value, sizeof(value));
    } else if constexpr (PlainSequence<Value>) {
      value.resize(next<std::size_t>());
      copy_to(value.data(), value.size() * sizeof(typename Value::value_type));
    } else if constexpr (requires { value.begin(); }) {
      for (auto count = next<std::size_t>(); count > 0; --count) read_element(value);
    } else {
      std::apply([this](auto&... members) { (this->read(members), ...); }, StoredMembers::of(value));
    }
  }

  template <class Value, class Map>
  void read(Numbering<Value, Map>& numbering) {
    for (auto count = next<std::size_t>(); count > 0; --count) numbering.add(next<Value>());
  }

 private:
  template <class Container>
  void read_element(Container& container) {
    if constexpr (requires { typename Container::mapped_type; }) {
      read(container[next<typename Container::key_type>()]);
    } else {
      container.insert(container.end(), next<typename Container::value_type>());
    }
  }

  void copy_to(void* data, std::size_t size) {
    if (size > rest_.size()) throw Error("cannot read the fitted history: it is cut short");
    rest_.remove_prefix(rest_.copy(static_cast<char*>(data), size));
  }

  std::string_view rest_;
};

}  // namespace

std::string to_bytes(const History& history) { return bytes_of(stored_layout, history); }

std::optional<History> history_from_bytes(std::string_view bytes) {
  if (!bytes.starts_with(bytes_of(stored_layout))) return std::nullopt;
  History history = StoredMembers::blank_history();
  ByteReader(bytes.substr(sizeof(stored_layout))).read(history);
  return history;
}

}  // namespace sadvise
