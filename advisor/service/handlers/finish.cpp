#include "advisor/protocol/plugin.hpp"
#include "advisor/service/handlers.hpp"
#include "advisor/service/live/live.hpp"

namespace sadvise::service {

template <>
protocol::Done handle(const protocol::FinishStep& request, const Context& context) {
  if (request.elapsed_seconds < 0) throw Error("cannot record the step: its time is negative");
  context.live->ledger.note_step_end({request.job, context.caller.user_id}, std::to_string(request.number),
                                     request.elapsed_seconds);
  return {};
}

}  // namespace sadvise::service
