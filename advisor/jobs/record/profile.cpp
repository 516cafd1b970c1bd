#include "advisor/protocol/profile.hpp"

#include "advisor/formats/measurements/profile_lines.hpp"
#include "advisor/jobs/job_service.hpp"
#include "advisor/jobs/policy/past_runs.hpp"
#include "advisor/jobs/requests.hpp"

namespace sadvise::jobs {

protocol::Done store_profile(const protocol::StoreProfile& request, const Context& context) {
  const auto number = parse_count(request.step);
  if (request.step != (number ? std::to_string(*number) : "batch"))
    throw Error("cannot store the profile: its step is neither a number nor batch");
  read_profile(request.lines);
  // The spool would hold a report on an unknown job for minutes, and these are large.
  require_own_job(request.job, "store the profile", context);
  context.service.records.record_profile({request.job, context.caller.user_id}, request);
  return {};
}

}  // namespace sadvise::jobs
