#include "advisor/decide/algorithms.hpp"
#include "advisor/formats/hostlist.hpp"
#include "advisor/formats/words.hpp"
#include "advisor/protocol/advice.hpp"
#include "advisor/service/handlers.hpp"
#include "advisor/service/limits.hpp"
#include "advisor/service/treatment.hpp"

namespace sadvise::service {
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
  return row;
}

}  // namespace

template <>
protocol::Choices handle(const protocol::ChooseCollectives& request, const Context& context) {
  check_even_shape(count_hostlist(request.nodelist), request.tasks_per_node);
  check_size(request.bytes.value_or(0));
  const auto model = context.knowledge.model();
  const Network& network = model->require_network();
  const Placement placement =
      Placement::blocks(network.cluster.ids_of(expand_hostlist(request.nodelist)), request.tasks_per_node);

  protocol::Choices reply{library_for(request.library, context.config),
                          request.level.value_or(read_words(context.config.policy.advise).level)};
  const AlgorithmQuery query{reply.library, reply.level, request.collective, request.bytes,
                             split_list(request.only)};
  for (const AlgorithmChoice& choice : choose_algorithms(network, placement, model->calibration, query)) {
    reply.choices.push_back(row_of(choice));
  }
  return reply;
}

}  // namespace sadvise::service
