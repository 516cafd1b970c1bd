#include "advisor/weights/weights_child.hpp"

#include <fmt/core.h>
#include <sys/socket.h>

#include "advisor/weights/journal.hpp"
#include "models/core/error.hpp"

namespace sadvise {

WeightsChild::WeightsChild(const std::vector<std::string>& command, std::chrono::milliseconds timeout)
    : child_(command), timeout_(timeout) {
  const timeval limit{timeout.count() / 1000, timeout.count() % 1000 * 1000};
  check_system(setsockopt(child_.channel().get(), SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit) == 0,
               "start " + command.front());
}

bool WeightsChild::send(WeightSet set, const std::vector<WeightChange>& changes) {
  try {
    child_.channel().write_all(fmt::format("{} {}\n", name_of(set), write_changes(changes)), "give an order");
  } catch (const Error&) {
    child_.end_input();  // if it lives, it drops the half line and puts every weight back
    return false;
  }
  ++unanswered_orders_;
  if (changes.empty()) {
    undone_.insert(set);
  } else {
    undone_.erase(set);
  }
  return true;
}

bool WeightsChild::order(WeightSet set, const std::vector<WeightChange>& changes) {
  Descriptor& channel = child_.channel();
  const auto now = std::chrono::steady_clock::now();
  const auto timeout_error = [] {
    return Error(
        "cannot change weights: sadvise-weights has not answered in time, as when slurmctld does not answer "
        "it",
        Fault::unavailable);
  };
  for (; unanswered_orders_ > 0 && channel.await_line(now); --unanswered_orders_) {
    if (!channel.read_line()) return false;
  }
  if (unanswered_orders_ > 0) {
    // The child is still busy. An order to undo is queued anyway, so that a change that it makes late is
    // undone right after.
    if (changes.empty() && !undone_.contains(set) && !send(set, changes)) return false;
    throw timeout_error();
  }

  if (!send(set, changes)) return false;
  if (!channel.await_line(now + timeout_)) throw timeout_error();
  --unanswered_orders_;
  const std::optional<std::string> answer = channel.read_line();
  if (answer && *answer != "ok") throw Error(*answer, Fault::unavailable);
  return answer.has_value();
}

}  // namespace sadvise
