#pragma once

#include <string>
#include <vector>

#include "advisor/formats/text/text.hpp"

namespace sadvise {

/// A row of a table as people save it: cells split at commas, semicolons or tabs, quoted or not, and trimmed.
struct CsvRow {
  std::size_t line = 0;
  std::vector<std::string> cells;
  /// The file leaves open whether the point in 12.500 separates thousands.
  bool may_group_by_points = false;
  /// Its cells, with the empty ones at its end.
  std::size_t width = 0;
};

/// The cells of one line, trimmed. Quotes count only around a whole cell; any other is part of the text.
std::vector<std::string> split_cells(std::string_view line, char separator);

/// A table past the limits on columns and cells is an Error, and for the second also one without a header
/// that holds `columns`. The readers below check that too, so these are for a command, which need not send
/// such a file.
void check_table_size(const TextFile& file);
void check_table_form(const TextFile& file, const std::vector<std::string>& columns);

/// The rows of a table with no header. Empty rows, `#` comments and empty cells at a row's end are left out.
std::vector<CsvRow> read_csv_rows(const TextFile& file);

/// The rows below the header that holds `columns`, each with just those cells, in that order. The header may
/// follow title lines, and have further columns, any order and any letter case.
std::vector<CsvRow> read_csv_table(const TextFile& file, const std::vector<std::string>& columns);

/// A cell as a finite number. Anything else is an Error that names the line and `what` the cell should hold.
double number_in(const TextFile& file, const CsvRow& row, std::size_t cell, std::string_view what);

}  // namespace sadvise
