#include "advisor/formats/text/headings.hpp"

#include <algorithm>
#include <charconv>

#include "advisor/formats/text/table.hpp"
#include "advisor/formats/text/text.hpp"

namespace sadvise {
namespace {

/// As they are written: "1.25x (1.20 to 1.31)" has three.
std::vector<std::string> numbers_in(std::string_view cell) {
  std::vector<std::string> numbers;
  for (const std::string& word : split_list(cell, ' ')) {
    const char* const start = word.data() + (word.starts_with('(') ? 1 : 0);
    double value = 0;
    const auto [end, fault] = std::from_chars(start, word.data() + word.size(), value);
    if (fault == std::errc{}) numbers.emplace_back(start, end);
  }
  return numbers;
}

}  // namespace

Heading::Heading(std::string_view written) : is_to_right_(written.starts_with('>')) {
  if (is_to_right_) written.remove_prefix(1);
  const std::size_t brace = written.ends_with('}') ? written.rfind('{') : std::string_view::npos;
  name_ = written.substr(0, brace);
  has_unit_ = brace != std::string_view::npos;
  if (!has_unit_) return;
  unit_ = written.substr(brace + 1, written.find_first_of(",}", brace) - brace - 1);
  if (written.ends_with(", error}")) form_ = Form::with_error;
  if (written.ends_with(", interval}")) form_ = Form::with_interval;
}

std::vector<std::string> Heading::raw_names() const {
  const std::string per_unit = unit_.empty() ? "" : '/' + unit_;
  if (form_ == Form::with_error) return {name_ + per_unit, name_ + "Error/%"};
  if (form_ == Form::with_interval)
    return {name_ + per_unit, name_ + "Low" + per_unit, name_ + "High" + per_unit};
  return {name_ + per_unit};
}

std::vector<std::string> Heading::raw_cells(const std::string& cell, const std::string& missing) const {
  std::vector<std::string> cells = has_unit_ ? numbers_in(cell) : std::vector<std::string>{};
  // A word in a figure's place, such as "dead", stays.
  if (cells.empty()) cells = {holds_numbers() && cell == no_value ? missing : cell};
  cells.resize(form_ == Form::single ? 1 : form_ == Form::with_error ? 2 : 3, missing);
  return cells;
}

}  // namespace sadvise
