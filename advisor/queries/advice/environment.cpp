#include "advisor/decide/algorithms/hints.hpp"
#include "advisor/formats/config/words.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "advisor/mpi/delivery.hpp"
#include "advisor/protocol/advice.hpp"
#include "advisor/protocol/limits.hpp"
#include "advisor/queries/context.hpp"

namespace sadvise::queries {

protocol::Environment get_environment(const protocol::GetEnvironment& request, const Context& context) {
  check_even_shape(count_hostlist(request.nodelist), request.tasks_per_node);
  const auto model = context.models.model();
  const Network& network = model->require_network();
  const Placement placement =
      Placement::blocks(network.cluster.ids_of(expand_hostlist(request.nodelist)), request.tasks_per_node);

  const auto& directory = context.hints_directory;
  const Hints hints = choose_hints(network, placement, model->calibration,
                                   {request.level.value_or(read_words(context.config.policy.advise).level),
                                    {library_for(request.library, context.config)},
                                    directory.has_value()});
  return {deliver(hints, placement.ranks(), directory).variables, summary_of(hints), hints.reason.text};
}

Routes environment_routes() { return {route(Access::anyone, get_environment)}; }

}  // namespace sadvise::queries
