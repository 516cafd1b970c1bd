#include "advisor/decide/algorithms/algorithms.hpp"
#include "advisor/formats/config/words.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "advisor/protocol/advice.hpp"
#include "advisor/protocol/limits.hpp"
#include "advisor/queries/context.hpp"

namespace sadvise::queries {
namespace {

protocol::ChoiceRow row_of(const AlgorithmChoice& choice) {
  protocol::ChoiceRow row{choice.collective,
                          choice.min_bytes,
                          choice.algorithm,
                          choice.segment_bytes,
                          choice.at_bytes,
                          choice.predicted_seconds.value,
                          choice.predicted_seconds.uncertainty,
                          choice.default_seconds.value,
                          choice.default_is,
                          choice.reason};
  for (const RunnerUp& other : choice.runners_up) {
    row.runners_up.push_back({other.algorithm, other.segment_bytes, other.predicted_seconds.value,
                              other.predicted_seconds.uncertainty, other.timings});
  }
  row.on_trial = choice.on_trial;
  return row;
}

}  // namespace

protocol::Choices choose_collectives(const protocol::ChooseCollectives& request, const Context& context) {
  check_even_shape(count_hostlist(request.nodelist), request.tasks_per_node);
  check_size(request.bytes.value_or(0));
  const auto model = context.models.model();
  const Network& network = model->require_network();
  const Placement placement =
      Placement::blocks(network.cluster.ids_of(expand_hostlist(request.nodelist)), request.tasks_per_node);

  protocol::Choices reply{library_for(request.library, context.config),
                          request.level.value_or(read_words(context.config.policy.advise).level)};
  const auto choose = [&](const AlgorithmQuery& query) {
    return choose_algorithms(network, placement, model->calibration, query);
  };
  for (const AlgorithmChoice& choice :
       choose({reply.library, reply.level, request.collective, request.bytes, split_list(request.only)}))
    reply.choices.push_back(row_of(choice));
  if (!request.preload) return reply;
  for (const AlgorithmChoice& choice : choose({reply.library, reply.level, Collective::bcast})) {
    if (choice.min_bytes > 0) {
      reply.preload.push_back({choice.min_bytes, choice.algorithm, choice.segment_bytes,
                               choice.predicted_seconds.value, choice.default_seconds.value});
    }
  }
  return reply;
}

Routes collectives_routes() { return {route(Access::anyone, choose_collectives)}; }

}  // namespace sadvise::queries
