#include "advisor/protocol/profile.hpp"

#include <fmt/core.h>

#include "advisor/formats/profile_lines.hpp"
#include "advisor/service/experience.hpp"
#include "advisor/service/handlers.hpp"
#include "advisor/service/live/live.hpp"

namespace sadvise::service {

template <>
protocol::Done handle(const protocol::StoreProfile& request, const Context& context) {
  const auto number = parse_count(request.step);
  if (request.step != (number ? std::to_string(*number) : "batch"))
    throw Error("cannot store the profile: its step is neither a number nor batch");
  read_profile(request.lines);
  // The ledger would hold a report on an unknown job for minutes, and these are large.
  const auto job = running_job(request.job, context);
  if (!job || job->user_id != context.caller.user_id) {
    throw Error(fmt::format("cannot store the profile: Slurm shows no job {} of yours", request.job),
                Fault::not_found);
  }
  context.live->ledger.note_profile({request.job, context.caller.user_id}, request);
  return {};
}

}  // namespace sadvise::service
