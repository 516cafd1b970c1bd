#pragma once

#include <functional>
#include <utility>

// Long work says how far it has got, to whoever observes its thread. The observer is not passed down, since
// the work may lie many calls below a request, as a scan of the jobs does.

namespace sadvise {

/// Observes the work of this thread while it exists, in the place of any earlier observer.
class ProgressObserver {
 public:
  /// Takes the share that is done, from 0 to 1. To end the work, it throws an Error.
  using Observe = std::function<void(double share)>;

  explicit ProgressObserver(Observe observe)
      : observe_(std::move(observe)), outer_(std::exchange(innermost(), this)) {}

  /// For one stage of some work. The earlier observer sees it as the shares from `begin` to `end`.
  ProgressObserver(double begin, double end)
      : ProgressObserver([this, begin, end](double share) {
          if (outer_ != nullptr) outer_->observe_(begin + share * (end - begin));
        }) {}

  ProgressObserver(const ProgressObserver&) = delete;
  ProgressObserver& operator=(const ProgressObserver&) = delete;
  ~ProgressObserver() { innermost() = outer_; }

  static bool exists() { return innermost() != nullptr; }

  /// Call it only where the work may end by an Error.
  static void report(double done, double total) {
    if (exists()) innermost()->observe_(done < total ? done / total : 1);
  }

 private:
  static const ProgressObserver*& innermost() {
    thread_local const ProgressObserver* observer = nullptr;
    return observer;
  }

  Observe observe_;
  const ProgressObserver* outer_;
};

/// Does one stage of some work, whose progress counts as the shares from `begin` to `end` of the whole.
template <class Work>
auto in_stage(double begin, double end, Work work) {
  const ProgressObserver stage(begin, end);
  return work();
}

}  // namespace sadvise
