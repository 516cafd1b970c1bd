#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sadvise {

/// A table's heading, taken apart. print_table says how it is written.
class Heading {
 public:
  explicit Heading(std::string_view written);

  const std::string& name() const { return name_; }
  bool is_to_right() const { return is_to_right_; }
  bool holds_numbers() const { return has_unit_ || is_to_right_; }

  /// The headings of the columns that hold this one's figures without their units.
  std::vector<std::string> raw_names() const;
  /// One cell for each of those. `missing` stands where there is no figure.
  std::vector<std::string> raw_cells(const std::string& cell, const std::string& missing) const;

 private:
  enum class Form { single, with_error, with_interval };

  std::string name_;
  std::string unit_;
  Form form_ = Form::single;
  bool has_unit_ = false;
  bool is_to_right_ = false;
};

}  // namespace sadvise
