#pragma once

#include <atomic>
#include <chrono>
#include <mutex>

#include "advisor/learn/model_store.hpp"
#include "db/fitted_history_queries.hpp"

namespace sadvise {

/// Gives the history of the stored jobs. A short one is fitted afresh. Of a long one, the last whole fit is
/// kept in the database, and each call reads that and adds the jobs since. So the daemon and a command agree,
/// and the errors of one update never pass into the next.
///
/// Each function takes the network from `model`, and fills in `history`, `options` and `added_jobs`.
class HistoryFitter {
 public:
  HistoryFitter(db::Database& database, const HistoryLimits& limits) : database_(database), limits_(limits) {}

  HistoryModel learn(const Model& model);

  /// Does one whole fit ahead of need, if the model's history has gained many jobs or some an hour ago, or
  /// has runs that were never judged. Those take several calls, from the oldest runs on. Returns whether the
  /// stored fit was replaced. It is for one thread at a time.
  bool review(Model model);

  /// The history as it was before `end`, with the jobs in `also` however old they are.
  HistoryModel fit_past(const Model& model, db::RunKey end, const std::vector<db::JobRow>& also = {});

 private:
  HistoryOptions load_options(const Model& model);
  std::optional<HistoryModel> update(History stored, db::JobsPosition position, HistoryOptions options);
  HistoryModel fit_and_store(const Model& model, std::optional<KeptFindings> earlier);
  History fit(const HistoryOptions& options, db::RunKey end, const std::vector<db::JobRow>& also = {});
  bool judge_next_stretch(const Model& model, std::size_t all_runs);
  std::optional<db::FittedHistory> load();
  void store(std::optional<db::FittedHistory> fitted);

  db::Database& database_;
  const HistoryLimits limits_;
  /// A whole fit takes most of the daemon's memory, so they take turns.
  std::mutex one_whole_fit_;
  std::atomic<std::chrono::steady_clock::time_point> stored_at_ = std::chrono::steady_clock::now();

  /// What a file that is read-only, locked or full did not take.
  std::optional<db::FittedHistory> unsaved_;
  std::mutex storing_;

  /// How far the judging of old runs has got.
  struct Judged {
    db::RunKey last = db::before_all_runs;
    std::size_t runs = 0;
    std::optional<KeptFindings> findings;
  };
  Judged judged_;
};

}  // namespace sadvise
