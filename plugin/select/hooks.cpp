// The two operations of select/cons_tres that the selector stands in front of.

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

/// Null wherever the selector has nothing to do. It is made when Slurm loads the file.
Selector* const the_selector = make_selector();

}  // namespace

extern "C" [[gnu::visibility("default")]] int select_p_job_test(Word a0, Word a1, Word a2, Word a3, Word a4,
                                                                Word a5, Word a6, Word a7, Word a8, Word a9,
                                                                Word a10, Word a11) {
  const TestArguments arguments{a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11};
  return the_selector != nullptr && Selection::would_start_job(arguments) ? the_selector->select(arguments)
                                                                          : real_job_test(arguments);
}

extern "C" [[gnu::visibility("default")]] int select_p_job_begin(Word job) {
  const int status = real_job_begin(job);
  if (the_selector != nullptr && status == 0) the_selector->on_job_start(job);
  return status;
}

}  // namespace sadvise::selector
