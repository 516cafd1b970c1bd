// The operations of select/cons_tres that the selector stands in front of.

#include <atomic>

#include "plugin/select/selector.hpp"

namespace sadvise::selector {
namespace {

Selector* make_selector() noexcept {
  try {
    return find_slurmctld() ? new Selector : nullptr;
  } catch (const std::exception&) {
    return nullptr;
  }
}

/// Null wherever the selector has nothing to do.
std::atomic<Selector*> the_selector = nullptr;

}  // namespace

#pragma GCC visibility push(default)

/// Slurm loads every select plugin, in many programs. It calls this only on the one that it uses, and only in
/// a controller that is in charge.
extern "C" int select_p_node_init(Word a0, Word a1, Word a2, Word a3, Word a4, Word a5) {
  static Selector* const selector = make_selector();
  the_selector = selector;
  return real_node_init({a0, a1, a2, a3, a4, a5});
}

extern "C" int select_p_job_test(Word a0, Word a1, Word a2, Word a3, Word a4, Word a5, Word a6, Word a7,
                                 Word a8, Word a9, Word a10, Word a11) {
  const TestArguments arguments{a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11};
  Selector* const selector = the_selector;
  return selector != nullptr && Selection::would_start_job(arguments) ? selector->select(arguments)
                                                                      : real_job_test(arguments);
}

extern "C" int select_p_job_begin(Word job) {
  const int status = real_job_begin(job);
  if (Selector* const selector = the_selector; selector != nullptr && status == 0)
    selector->on_job_start(job);
  return status;
}

#pragma GCC visibility pop

}  // namespace sadvise::selector
