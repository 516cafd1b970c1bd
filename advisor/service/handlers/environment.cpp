#include "advisor/formats/hostlist.hpp"
#include "advisor/formats/words.hpp"
#include "advisor/protocol/advice.hpp"
#include "advisor/service/delivery.hpp"
#include "advisor/service/handlers.hpp"
#include "advisor/service/limits.hpp"
#include "advisor/service/live/live.hpp"
#include "advisor/service/treatment.hpp"

namespace sadvise::service {

template <>
protocol::Environment handle(const protocol::GetEnvironment& request, const Context& context) {
  check_even_shape(count_hostlist(request.nodelist), request.tasks_per_node);
  const auto model = context.knowledge.model();
  const Network& network = model->require_network();
  const Placement placement =
      Placement::blocks(network.cluster.ids_of(expand_hostlist(request.nodelist)), request.tasks_per_node);

  const auto directory = context.live != nullptr ? context.live->hints_directory
                                                 : HintsDirectory::open(context.config.hints_directory);
  const Hints hints = choose_hints(network, placement, model->calibration,
                                   {request.level.value_or(read_words(context.config.policy.advise).level),
                                    {library_for(request.library, context.config)},
                                    directory.has_value()});
  return {deliver(hints, placement.ranks(), directory).variables, summary_of(hints), hints.reason.text};
}

}  // namespace sadvise::service
