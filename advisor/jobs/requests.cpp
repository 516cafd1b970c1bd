#include "advisor/jobs/requests.hpp"

#include "advisor/jobs/job_service.hpp"

namespace sadvise::jobs {

const std::vector<Route>& routes() {
  constexpr protocol::Access job = protocol::Access::job;
  static const std::vector<Route> all{protocol::route(job, submit),
                                      protocol::route(job, order),
                                      protocol::route(job, launch),
                                      protocol::route(job, confirm_launch),
                                      protocol::route(job, finish_step),
                                      protocol::route(job, store_profile),
                                      protocol::route(job, report_missing_preload)};
  return all;
}

std::string answer(const Route& route, const std::string& body, const Context& context) {
  JobService& service = context.service;
  const Clock::time_point begun_at = Clock::now();
  try {
    service.request_limiter.admit_job(context.caller.user_id, begun_at);
  } catch (const Error&) {
    service.steering
        .cancel();  // the job is submitted all the same, and must not be steered in another's place
    throw;
  }
  std::string reply = route.answer(body, context).body;
  const Clock::duration time = Clock::now() - begun_at;
  service.metrics.count_answer_to_job(time, !context.caller.is_waiting || time > context.config.deadline);
  return reply;
}

}  // namespace sadvise::jobs
