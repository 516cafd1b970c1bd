#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "advisor/decide/algorithms/hints.hpp"
#include "advisor/decide/nodes/node_choice.hpp"
#include "advisor/jobs/context.hpp"
#include "models/core/snapshot.hpp"

// What past runs mean for the job that is asking now.

namespace sadvise::jobs {

/// An Error that names `action`, unless Slurm shows that job and it is the caller's.
void require_own_job(std::uint32_t id, std::string_view action, const Context& context);

/// What finds a running job's workload in the history.
struct AskingJob {
  std::shared_ptr<const Model> model;
  std::uint32_t user_id = 0;
  std::string tag;
  /// Only called for a job without a tag, since it may wait for Slurm. Nothing if Slurm does not tell in
  /// time.
  std::function<std::optional<std::string>()> name;
};
AskingJob asking_job(std::uint32_t id, const std::string& tag, const Context& context);

/// The newest profile of the user's steps with as many ranks, the same program, and the same tag or else
/// the same job name.
std::optional<Profile> last_profile(const AskingJob& job, const std::string& program, std::size_t ranks);

/// Gives `query` the main traffic of the newest profile of a job like this one, if there is such a profile.
void use_last_profile(const AskingJob& job, const CollectiveModel* library, NodeQuery& query);

/// The advice that has made a running job's workload slower.
class Withdrawals {
 public:
  /// Where Slurm does not tell the job's name in time, whatever was withdrawn from a workload of this user
  /// and size counts.
  Withdrawals(const AskingJob& job, std::size_t nodes);

  /// Why a change, by its name on trial, must not be made.
  std::optional<Reason> against(const std::string& change) const;

  /// Takes the withdrawn hints out, and says so in their reason.
  void apply_to(Hints& hints) const;

 private:
  std::vector<Trial> trials_;
};

/// Why a job can leave the faster nodes of `choice` to others: its workload would gain too little from them.
/// With neither a tag nor the job's name, that must hold for all the user's workloads of this size.
std::optional<Reason> insensitivity(const History& history, const NodeChoice& choice, std::uint32_t user_id,
                                    const std::string& tag, const std::optional<std::string>& name = {});

}  // namespace sadvise::jobs
