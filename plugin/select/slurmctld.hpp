#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "advisor/protocol/selector_messages.hpp"

// All that the selector uses of slurmctld. It calls functions by name, and knows the layout of no record.

namespace sadvise::selector {

namespace wire = protocol::selector;

/// An argument as it lies in a register or on the stack, whatever its type.
using Word = std::uintptr_t;

/// select_p_job_test has nine arguments, and ten from Slurm 24.11. More are passed on, for later releases.
using TestArguments = std::array<Word, 12>;

// Slurm's own plugin.
int real_job_test(const TestArguments& arguments);
int real_job_begin(Word job);
int real_node_init(const TestArguments& arguments);

/// Whether this slurmctld is of the release that the selector was built for, and has every function
/// that it calls. Nothing below may be used unless this has returned true.
bool find_slurmctld();

void log_line(const std::string& text);

wire::JobVariables variables_of(Word job);

/// Places in Slurm's table of nodes.
using NodeIndices = std::set<std::int64_t>;

bool is_idle(std::int64_t index);

/// A call of select_p_job_test that would start its job now. The selector may repeat it with fewer nodes.
class Selection {
 public:
  static bool would_start_job(const TestArguments& arguments);

  /// Lets Slurm select the baseline.
  explicit Selection(const TestArguments& arguments);
  Selection(const Selection&) = delete;
  Selection& operator=(const Selection&) = delete;
  ~Selection();

  Word job() const { return arguments_[0]; }

  /// Slurm has found nodes without preempting anyone.
  bool can_be_moved() const;

  // Of the present result.
  std::size_t node_count() const;
  std::string hostlist() const;

  /// Must come before `select_within`, while the baseline is the result.
  wire::Question describe(const NodeIndices& substitutes);

  /// Of the node at this place in the question.
  std::int64_t index_of(std::size_t place) const { return indices_.at(place); }

  /// Lets Slurm select again within a part of the offer. Returns the nodes that it took, unless it refused.
  std::optional<std::string> select_within(const std::string& proposal);
  void keep_result() { has_unwanted_result_ = false; }

  /// The call's return value. Unless a result was kept, the job has its baseline again.
  int finish();

 private:
  void* nodes() const;
  std::string selected() const;

  const TestArguments arguments_;
  void* offer_;
  std::vector<std::int64_t> indices_;
  int status_;
  bool has_unwanted_result_ = false;
};

}  // namespace sadvise::selector
