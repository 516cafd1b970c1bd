#include "advisor/jobs/job_service.hpp"
#include "advisor/jobs/requests.hpp"
#include "advisor/protocol/plugin.hpp"

namespace sadvise::jobs {

protocol::Done finish_step(const protocol::FinishStep& request, const Context& context) {
  if (request.elapsed_seconds < 0) throw Error("cannot record the step: its time is negative");
  context.service.records.record_step_end({request.job, context.caller.user_id},
                                          std::to_string(request.number), request.elapsed_seconds);
  return {};
}

}  // namespace sadvise::jobs
