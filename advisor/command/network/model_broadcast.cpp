#include "advisor/protocol/model_broadcast.hpp"

#include <fmt/core.h>

#include "advisor/command/command.hpp"
#include "advisor/formats/text/table.hpp"
#include "models/schedules/round_optimal.hpp"

namespace sadvise::command {
namespace {

constexpr std::uint64_t max_transfers = 2'000'000;

protocol::BroadcastRounds rounds_of(std::uint32_t ranks, std::int64_t segments) {
  protocol::BroadcastRounds all;
  for (std::uint32_t rank = 0; rank < ranks; ++rank) {
    const RoundOptimalBroadcast part(ranks, segments, rank);
    all.rounds.resize(part.rounds());
    for (std::int64_t round = 0; round < part.rounds(); ++round) {
      if (const auto send = part.round(round).send)
        all.rounds[round].push_back({rank, send->peer, send->segment});
    }
  }
  return all;
}

void print(const Session& session, const protocol::BroadcastRounds& all) {
  std::vector<Row> rows;
  for (const auto& round : all.rounds) {
    std::string transfers;
    for (const auto& [from, to, segment] : round)
      transfers += fmt::format("{}{}>{}:{}", transfers.empty() ? "" : " ", from, to, segment);
    rows.push_back({std::to_string(rows.size()), transfers});
  }
  print_table(session, {">Round", "From>To:Segment"}, rows);
}

class ModelBroadcast final : public Command {
  std::vector<Option> options() override {
    return {{"--ranks", "N", "The ranks, of which 0 is the root", into(ranks_), true},
            {"--segments", "M", "The pieces that the message is cut into", into(segments_), true}};
  }

  void run(Session& session) override {
    if (segments_ > max_transfers / ranks_)
      throw UsageError(fmt::format("--ranks times --segments may be at most {}", max_transfers));
    session.show(rounds_of(ranks_, static_cast<std::int64_t>(segments_)),
                 [&](const protocol::BroadcastRounds& all) { print(session, all); });
  }

  std::uint64_t ranks_ = 1;
  std::uint64_t segments_ = 1;
};

}  // namespace

std::shared_ptr<Command> model_broadcast_command() { return std::make_shared<ModelBroadcast>(); }

}  // namespace sadvise::command
