#include "models/core/reason.hpp"

#include <algorithm>

namespace sadvise {

std::string_view sentence_of(ReasonCode code) {
#define SADVISE_SENTENCE(code, sentence) sentence,
  static constexpr std::array sentences{"", SADVISE_REASONS(SADVISE_SENTENCE)};
#undef SADVISE_SENTENCE
  return sentences.at(static_cast<std::size_t>(code));
}

bool is_failure_after_draw(ReasonCode code) {
  using enum ReasonCode;
  constexpr std::array failures{no_privileges,   lease_rate,    lease_failed, lease_blocked,
                                delivery_failed, order_refused, move_refused};
  return std::ranges::count(failures, code) > 0;
}

}  // namespace sadvise
