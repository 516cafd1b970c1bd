#include "advisor/daemon/verdict_publisher.hpp"

#include <cmath>
#include <ctime>

#include "advisor/queries/network/node_rows.hpp"
#include "models/network/ports/dumped_rates.hpp"

namespace sadvise::daemon {

VerdictPublisher::VerdictPublisher(ModelStore& models, const HintsDirectory& directory)
    : models_(models), directory_(directory), thread_([this](const std::stop_token&) {
        return std::chrono::milliseconds(failures_.attempt([&] { publish(); }) ? 500 : 2000);
      }) {}

void VerdictPublisher::publish() {
  review_verdicts();
  directory_.keep_file(verdicts_file_name, text_);
}

void VerdictPublisher::review_verdicts() {
  constexpr UnixTime refresh_seconds = 600;
  // It waits for the history. Otherwise a restart would briefly clear the nodes that only jobs show to be
  // slow.
  const auto model = models_.learned_model();
  Verdicts verdicts{std::time(nullptr)};
  const bool is_due = verdicts.written_at - verdicts_.written_at >= refresh_seconds;
  if (!is_due && model_.lock() == model) return;
  const Cluster* const cluster = model->measured ? &model->measured->cluster : nullptr;
  const std::vector<DumpedRates> rates =
      cluster != nullptr ? dumped_rates_of(*cluster) : std::vector<DumpedRates>{};
  for (const protocol::NodeRow& row : queries::node_rows(*model, queries::known_nodes(*model))) {
    Verdicts::Entry& entry = verdicts.entries.emplace_back(Verdicts::Entry{row.name, row.verdict});
    if (const auto id = cluster != nullptr ? cluster->find_node(row.name) : std::nullopt)
      entry.rates = rates[*id];
    if (row.verdict == Verdict::suspect && row.slowdown)
      entry.slowdown = std::round(100 * row.slowdown->value) / 100;
  }
  if (is_due || verdicts.entries != verdicts_.entries) {
    text_ = write_verdicts(verdicts);
    verdicts_ = std::move(verdicts);
  }
  model_ = model;
}

}  // namespace sadvise::daemon
