#pragma once

#include <optional>
#include <string>
#include <vector>

#include "advisor/protocol/plugin.hpp"
#include "advisor/service/context.hpp"
#include "models/core/wishes.hpp"
#include "models/schedules/collective.hpp"

namespace sadvise::service {

/// What the site's settings and the user's words allow for one job.
struct Treatment {
  Policy policy;
  Wishes wishes;
  /// Why the job gets no advice of any kind.
  std::optional<Reason> left_alone;
  bool in_control_group = false;

  /// What becomes of advice that is worth giving.
  Action action() const;
};

struct JobIdentity {
  /// Every question about one job must bring the same text, since the control group is drawn from it.
  std::string lot;
  std::string partition;
  /// Absent while only Slurm knows it.
  std::optional<std::string> account;
};

Treatment treatment_of(const JobIdentity& job, const std::vector<std::string>& words, const Context& context);

Treatment treatment_of(const protocol::Step& step, const Context& context);

/// A clause for `verbose`, such as "nodes would be n[1-4], but the mode is shadow".
std::string describe(const Advice& advice, const std::string& subject, const std::string& what);

/// The first of the site's libraries that is known, unless one is asked for.
Library library_for(std::optional<Library> asked, const Config& config);

}  // namespace sadvise::service
