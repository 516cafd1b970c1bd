#pragma once

#include <string>
#include <vector>

#include "advisor/formats/text/table.hpp"

namespace sadvise {

/// Gathers what a command prints, and writes it as one table of CSV, since a file of CSV can hold no more.
///
/// - Several tables are joined: columns of one name become one, and a row is empty in the columns that its
///   table lacks. Fields and lines beside tables go to standard error.
/// - Fields without a table become the rows of Field,Value, and each line among them a field "Note".
/// - Lines alone are printed as they are.
class CsvDocument {
 public:
  explicit CsvDocument(bool with_header) : with_header_(with_header) {}

  void add_table(const Row& headings, std::vector<Row> rows);
  void add_field(const std::string& label, const std::string& text);
  void add_line(const std::string& text);

  void print() const;

 private:
  struct Remark {
    /// Empty for a line.
    std::string label;
    std::string text;
  };

  void print_rows(const Row& headings, const std::vector<Row>& rows) const;

  bool with_header_;
  Row headings_;
  std::vector<Row> rows_;
  std::vector<Remark> remarks_;
  /// The last label, and the last that was not indented.
  std::string label_;
  std::string outer_label_;
};

}  // namespace sadvise
