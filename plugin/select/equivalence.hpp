#pragma once

#include <array>
#include <string>

#include "advisor/protocol/selector_messages.hpp"

namespace sadvise::selector {

/// Whether `result` may take the baseline's place. It must be another set with as many nodes of each group,
/// no more nodes in use but for substitutes, and no new node that is not ready. All have a letter for each
/// offered node.
inline bool is_equivalent(const std::string& result, const protocol::selector::Question& question,
                          const std::string& groups) {
  namespace wire = protocol::selector;
  std::array<int, 256> added_by_group{};
  int added_in_use = 0;
  for (std::size_t place = 0; place < result.size(); ++place) {
    if (result[place] == question.baseline.at(place)) continue;
    const int change = result[place] == wire::included ? 1 : -1;
    const char state = question.states.at(place);
    if (state == wire::not_ready) return false;
    if (state == wire::in_use || (state == wire::substitute && change < 0)) added_in_use += change;
    added_by_group[static_cast<unsigned char>(groups.at(place))] += change;
  }
  return result != question.baseline && added_in_use <= 0 && added_by_group == decltype(added_by_group){};
}

}  // namespace sadvise::selector
