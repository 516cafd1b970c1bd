#pragma once

#include "plugin/mpi/process_state.hpp"
#include "plugin/mpi/replacement.hpp"

namespace sadvise::preload {

/// Picks who carries each collective of one communicator: the library, or a schedule of ours.
///
/// All ranks must pick alike. So a choice depends only on what every legal call has alike on all ranks, on
/// the calls before it, and on allreduces that are made in the call's place. MPI forbids concurrent
/// collectives on one communicator, so there is no lock.
///
/// A library sends a small call with a root eagerly, and some programs rely on a rank leaving it before the
/// others have come. So the ranks agree on such calls only in a later one that waits for all of them anyway.
class CallChooser {
 public:
  /// `process` must outlive it.
  CallChooser(ProcessState& process, Handle comm, int rank, int size)
      : process_(process), mpi_(process.mpi), comm_(comm), rank_(rank), size_(size) {}

  /// Most calls fail this quick test, and go straight to the library. It must be made once for each call.
  bool may_replace(const CollectiveCall& call) {
    if (call.waits_for_all()) {
      eager_bytes_ = 0;
      if (has_due_agreement_) return true;
    }
    if (!call.operands || !process_.rules.may_replace(call.collective, *call.operands, call.bytes))
      return false;
    if (state_ != State::serving) return state_ == State::unsurveyed;
    CallClass* const last = last_class_[static_cast<std::size_t>(call.collective)];
    return last == nullptr || !last->holds(call) || last->calls_owed_to_library > 0 ||
           !last->trial.pass_call();
  }

  /// For a call that passed it. Returns an MPI error code, which the communicator's handler has seen.
  int carry(const CollectiveCall& call, const LibraryCall& library);

  /// When the program frees the communicator.
  void close();

 private:
  enum class State { unsurveyed, serving, declined };

  /// The calls of one collective and one kind of operands that are close in size.
  struct CallClass {
    Collective collective;
    Operands operands;
    int number_format;
    Bounds bytes;
    /// Null if they go to the library.
    const CallRule* rule;
    /// A candidate may be used only once it is shown to add in the library's order. A bit for each that is.
    bool must_keep_order;
    unsigned keeps_order;
    /// Its trials may cost only a share of the run.
    bool has_budget;
    /// Its calls may be sent eagerly, so its agreements are put off.
    bool is_eager;

    // These steer the choice, and so must change alike on all ranks.
    Trial trial;
    /// All ranks have once agreed that they can take part.
    bool is_vetted;
    int refusals;
    int won_votes;
    /// The last votes in a row that kept some rank waiting long.
    int costly_votes;
    bool has_due_vote;
    bool has_due_batch;
    int calls_owed_to_library;

    // These are this rank's own. They reach a choice only through a vote.
    /// The last vote kept it waiting long.
    bool has_waited_long;
    bool has_objection;
    /// Its times are not simply those of the options, and stay in the job.
    bool has_odd_times;
    /// Its time for the library's last batch.
    std::int64_t librarys_nanoseconds;
    /// Its times for a timed batch, until the ranks have compared them. Only `calls_left` is alike on all.
    struct Batch {
      int calls_left;
      std::int64_t nanoseconds;
      std::int64_t first_call_nanoseconds;
      /// How much longer than the library a candidate may keep this rank waiting for late ones.
      std::int64_t delay_nanoseconds;
    } batch;

    bool holds(const CollectiveCall& call) const {
      return bytes.contains(call.bytes) && collective == call.collective && operands == call.operands &&
             number_format == call.number_format();
    }
  };

  using Votes = std::array<std::int64_t, 4>;
  Votes greatest_of(const Votes& own) const;
  bool all_ranks_can(bool this_rank_can) const { return greatest_of({this_rank_can ? 0 : 1})[0] == 0; }

  /// See Mpi::counts_first_calls.
  bool may_change_tree() const;
  bool is_eager(const CollectiveCall& call) const;
  /// Whether, under some algorithm, this rank need not wait for a rank that comes late.
  bool may_leave_early(const CollectiveCall& call) const;
  void reach_due_agreements(const CollectiveCall& call);

  bool is_worth_a_survey(const CollectiveCall& call);
  bool is_within_world() const;
  void survey();
  /// Whether the ranks lie as the table was priced: in the world's order, and node after node.
  bool has_priced_layout() const;

  CallClass* class_of(const CollectiveCall& call);
  CallClass new_class_for(const CollectiveCall& call) const;

  int carry_in_trial(CallClass& kind, const CollectiveCall& call, const LibraryCall& library);
  bool start_batch(CallClass& kind, const CollectiveCall& call);
  bool is_over_budget(const CallClass& kind, const CollectiveCall& call) const;
  bool adds_in_librarys_order(const CollectiveCall& call, const CallCandidate& candidate);
  void keep_times(const CallClass& kind, const CollectiveCall& call);
  bool needs_vote(const CallClass& kind, const CollectiveCall& call) const;
  bool wins_vote(CallClass& kind, Obstacle obstacle);
  bool is_long_wait(const CallClass& kind, const CollectiveCall& call, std::int64_t wait_nanoseconds,
                    std::int64_t schedule_nanoseconds) const;
  bool suits(const CallCandidate& candidate, const CallClass& kind, const CollectiveCall& call) const;
  /// See Channel::synchronous_stride_bytes.
  std::uintptr_t synchronous_stride_for(const CallCandidate& candidate, const CallClass& kind,
                                        const CollectiveCall& call);
  /// Calls that a trial times do not count as carried.
  int carry_by(int option, CallClass& kind, const CollectiveCall& call, const LibraryCall& library,
               bool is_timed = false);

  ProcessState& process_;
  const Mpi& mpi_;
  Handle comm_;
  int rank_;
  int size_;
  State state_ = State::unsurveyed;
  bool has_due_agreement_ = false;
  std::int64_t bytes_before_survey_ = 0;
  /// Of the eager calls that we have carried since a call last waited for all ranks.
  std::uint64_t eager_bytes_ = 0;
  /// Of the other calls.
  std::uint64_t bytes_since_synchronous_send_ = 0;

  std::optional<int> tag_;
  /// By rank.
  Buffer<Address> addresses_;
  NodeLayout layout_;
  /// Its room is taken at the survey, so that no rank can lack it later.
  Buffer<CallClass> classes_;
  std::size_t class_count_ = 0;
  std::array<CallClass*, all_collectives.size()> last_class_{};
};

}  // namespace sadvise::preload
