#include "advisor/api/advisor.hpp"

#include "advisor/protocol/advice.hpp"
#include "advisor/queries/routes.hpp"

namespace sadvise {

struct Advisor::Connection {
  protocol::Transport transport;
};

Advisor::Advisor(const std::string& database_path, const std::string& config_path)
    : connection_(std::make_unique<Connection>(Connection{queries::open_in_process(
          database_path, config_path.empty() ? Config{} : load_config(config_path))})) {}

Advisor::Advisor(Advisor&&) noexcept = default;
Advisor& Advisor::operator=(Advisor&&) noexcept = default;
Advisor::~Advisor() = default;

PlacementAnswer Advisor::place(const PlacementQuestion& question) const {
  const protocol::Placed placed = protocol::call(
      connection_->transport, protocol::Place{question.nodes, question.tasks_per_node, question.among,
                                              parse_named<Pattern>(question.pattern), question.bytes});
  return {placed.nodes, placed.predicted_seconds, placed.baseline.nodes, placed.baseline.predicted_seconds};
}

AlgorithmAnswer Advisor::choose_algorithm(const AlgorithmQuestion& question) const {
  const protocol::Choices reply =
      protocol::call(connection_->transport,
                     protocol::ChooseCollectives{.nodelist = question.nodelist,
                                                 .tasks_per_node = question.tasks_per_node,
                                                 .collective = parse_named<Collective>(question.collective),
                                                 .bytes = question.bytes,
                                                 .level = parse_named<Level>(question.level)});
  const protocol::ChoiceRow& choice = reply.choices.at(0);
  return {choice.algorithm, choice.segment_bytes, choice.predicted_seconds, choice.default_seconds};
}

}  // namespace sadvise
