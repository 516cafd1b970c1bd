#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "models/core/names.hpp"
#include "models/core/reason_table.hpp"

namespace sadvise {

/// `none` stands where nothing was decided. Its name is empty.
#define SADVISE_ENUMERATOR(code, sentence) code,
enum class ReasonCode { none, SADVISE_REASONS(SADVISE_ENUMERATOR) };
#undef SADVISE_ENUMERATOR

#define SADVISE_NAME(code, sentence) #code,
constexpr auto names_of(ReasonCode) { return std::array{"", SADVISE_REASONS(SADVISE_NAME)}; }
#undef SADVISE_NAME

/// A plugin of a later release may send a code that this one does not know.
template <>
inline ReasonCode parse_named<ReasonCode>(std::string_view name) {
  return find_named<ReasonCode>(name).value_or(ReasonCode::other);
}

std::string_view sentence_of(ReasonCode code);

/// The job was drawn to get the advice, which then could not be carried out.
bool is_failure_after_draw(ReasonCode code);

/// Why something was done, or left alone.
struct Reason {
  Reason() = default;
  /// With the table's sentence.
  // NOLINTNEXTLINE(google-explicit-constructor): a code is all that most reasons are
  Reason(ReasonCode its_code) : code(its_code), text(sentence_of(its_code)) {}
  /// With a sentence that names the particulars.
  Reason(ReasonCode its_code, std::string its_text) : code(its_code), text(std::move(its_text)) {}

  ReasonCode code = ReasonCode::none;
  std::string text;

  bool operator==(const Reason&) const = default;
};

}  // namespace sadvise
