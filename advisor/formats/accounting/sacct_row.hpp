#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "advisor/formats/accounting/sacct.hpp"
#include "advisor/formats/accounting/sacct_time.hpp"

namespace sadvise {

struct BadRow {
  std::string cause;
};

using SacctRow = std::variant<SacctJob, Skip, BadRow>;

/// Which column of a dump holds what.
class SacctLayout {
 public:
  /// Nothing if the line is not a header.
  static std::optional<SacctLayout> from_header(std::string_view line);

  std::vector<std::string> missing_columns() const;

  /// sacct escapes nothing, so surplus separators are given to whichever column of free text makes the row
  /// valid.
  SacctRow parse(std::string_view line, SacctTimes& times) const;

 private:
  char separator_ = '|';
  /// Whether cells may be quoted, as after a spreadsheet. In sacct's own output, a quote is part of the text.
  bool may_quote_ = false;
  /// For each column, the field that it holds, if it is one that is used.
  std::vector<std::optional<std::size_t>> fields_;
  /// The columns that can hold a separator, the job's name first.
  std::vector<std::size_t> free_text_;
};

}  // namespace sadvise
