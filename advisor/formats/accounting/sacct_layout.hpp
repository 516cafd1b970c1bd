#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "advisor/formats/accounting/sacct_columns.hpp"

namespace sadvise {

/// Which column of a dump holds what, and what stands between the columns.
class SacctLayout {
 public:
  /// Nothing if the line is not a header. The delimiter may be any text, as with sacct's --delimiter.
  static std::optional<SacctLayout> from_header(std::string_view line);

  std::vector<std::string> missing_columns() const;

  /// `row` may have several lines, if they break inside free text.
  SacctRow parse(std::string_view row, SacctTimes& times, EarlierRows& earlier) const;

  /// For a line that is no valid row: whether it is a damaged one, rather than more of the row above it.
  bool is_row_of_its_own(std::string_view line, std::string_view row_above, SacctTimes& times) const;

 private:
  SacctLayout(std::string_view header, std::string_view delimiter);

  std::size_t known_columns() const;
  std::vector<std::string_view> pieces_of(std::string_view row) const;
  /// The cells of a row that has more pieces than there are columns. Nothing if they cannot be told.
  std::optional<std::vector<std::string_view>> without_surplus(std::vector<std::string_view> pieces,
                                                               SacctTimes& times) const;

  std::string delimiter_;
  /// Whether cells may be quoted, as after a spreadsheet. In sacct's own output, a quote is part of the text.
  bool may_quote_ = false;
  std::vector<SacctColumn> columns_;
};

}  // namespace sadvise
