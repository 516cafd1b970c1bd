#include "advisor/formats/accounting/sacct_layout.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "advisor/formats/text/csv.hpp"
#include "advisor/formats/text/text.hpp"
#include "models/core/plural.hpp"

namespace sadvise {
namespace {

/// All of sacct's columns together take a quarter of this.
constexpr std::size_t max_header_bytes = 8192;

std::vector<std::string_view> split_at(std::string_view line, std::string_view delimiter) {
  std::vector<std::string_view> pieces;
  pieces.reserve(SacctCells().size());
  for (std::size_t begin = 0; begin <= line.size();) {
    const std::size_t end =
        std::min(delimiter.size() == 1 ? line.find(delimiter.front(), begin) : line.find(delimiter, begin),
                 line.size());
    pieces.emplace_back(line.data() + begin, end - begin);
    begin = end + delimiter.size();
  }
  return pieces;
}

/// The usual delimiters, and then each text that stands between the names of two known columns.
std::vector<std::string_view> possible_delimiters(std::string_view header) {
  std::vector<std::string_view> delimiters{"|", ";", "\t", ","};
  const std::string lower = lower_case(header);
  std::size_t end_of_name = 0;
  for (std::size_t at = 0; at < lower.size(); at = std::max(at + 1, end_of_name)) {
    std::size_t longest = 0;
    for (const std::string_view name : names_of(SacctField{})) {
      if (name.size() > longest && lower.compare(at, name.size(), lower_case(name)) == 0)
        longest = name.size();
    }
    if (longest == 0) continue;
    const std::string_view between = header.substr(end_of_name, at - end_of_name);
    if (end_of_name > 0 && !between.empty() && std::ranges::count(delimiters, between) == 0)
      delimiters.push_back(between);
    end_of_name = at + longest;
  }
  return delimiters;
}

/// Without -P, sacct pads its columns with blanks, and cuts long cells short.
bool is_padded(std::string_view header, std::string_view delimiter) {
  return trimmed(delimiter).empty() && delimiter != "\t" &&
         std::ranges::any_of(split_at(trimmed(header), delimiter),
                             [](std::string_view name) { return name.empty() || name != trimmed(name); });
}

/// Joins again what a delimiter has cut inside the brackets of n[1,3-5] or 12_[1,3].
void mend_brackets(std::vector<std::string_view>& pieces, std::string_view delimiter) {
  constexpr std::string_view inside = "0123456789,-:%";
  if (delimiter.find_first_not_of(inside) != std::string_view::npos) return;
  const std::string_view row = joined_pieces(pieces.front(), pieces.back());
  std::vector<std::string_view> mended;
  const char* bracket_end = row.data();
  for (const std::string_view piece : pieces) {
    if (piece.data() < bracket_end) {
      mended.back() = joined_pieces(mended.back(), piece);
    } else {
      mended.push_back(piece);
    }
    const std::size_t open = piece.rfind('[');
    if (open == std::string_view::npos) continue;
    const std::size_t close = row.find_first_not_of(inside, piece.data() - row.data() + open + 1);
    if (close != std::string_view::npos && row[close] == ']') bracket_end = row.data() + close + 1;
  }
  pieces = std::move(mended);
}

}  // namespace

SacctLayout::SacctLayout(std::string_view header, std::string_view delimiter)
    : delimiter_(delimiter),
      may_quote_(is_one_of(delimiter, {";", "\t", ","}) ||
                 (delimiter.size() == 1 && contains(header, "\""))) {
  if (may_quote_) {
    for (const std::string& heading : split_cells(header, delimiter.front())) columns_.emplace_back(heading);
  } else {
    for (const std::string_view heading : split_at(header, delimiter)) columns_.emplace_back(heading);
  }
}

std::optional<SacctLayout> SacctLayout::from_header(std::string_view line) {
  if (line.size() > max_header_bytes) return std::nullopt;
  std::optional<SacctLayout> best;
  for (const std::string_view delimiter : possible_delimiters(line)) {
    SacctLayout layout(line, delimiter);
    // A title may mention column names between commas or words, so such a header must have all that are
    // needed.
    const bool is_header = is_one_of(delimiter, {"|", ";", "\t"})
                               ? layout.known_columns() >= 2
                               : layout.missing_columns().empty() && !is_padded(line, delimiter);
    // A part of a longer delimiter finds the same names, among more columns.
    if (is_header && (!best || std::pair(layout.known_columns(), best->columns_.size()) >
                                   std::pair(best->known_columns(), layout.columns_.size())))
      best = std::move(layout);
  }
  return best;
}

std::size_t SacctLayout::known_columns() const {
  return std::ranges::count_if(columns_, [](const SacctColumn& column) { return column.field.has_value(); });
}

std::vector<std::string> SacctLayout::missing_columns() const {
  std::vector<std::string> missing;
  const auto need = [&](std::initializer_list<SacctField> any_of) {
    const auto present = [&](SacctField field) {
      return std::ranges::any_of(columns_, [&](const SacctColumn& column) { return column.field == field; });
    };
    if (std::ranges::none_of(any_of, present)) missing.emplace_back(name_of(*any_of.begin()));
  };
  need({SacctField::id, SacctField::raw_id});
  need({SacctField::name});
  need({SacctField::start});
  need({SacctField::elapsed, SacctField::raw_elapsed, SacctField::end});
  need({SacctField::state});
  need({SacctField::nodes, SacctField::node_count});
  return missing;
}

std::vector<std::string_view> SacctLayout::pieces_of(std::string_view row) const {
  std::vector<std::string_view> pieces = split_at(row, delimiter_);
  if (pieces.size() > columns_.size()) mend_brackets(pieces, delimiter_);
  return pieces;
}

std::optional<std::vector<std::string_view>> SacctLayout::without_surplus(
    std::vector<std::string_view> pieces, SacctTimes& times) const {
  if (auto cells = fit_to_columns(pieces, columns_, delimiter_, times)) return cells;
  if (delimiter_.find_first_not_of(",-._") == std::string::npos) return std::nullopt;
  // No node's name has this delimiter. With the surplus in the job's name, the cell at fault can be named.
  const auto first =
      pieces.begin() +
      (std::ranges::find(columns_, SacctColumn::Content::job_name, &SacctColumn::content) - columns_.begin());
  const auto last = first + std::ssize(pieces) - std::ssize(columns_);
  *first = joined_pieces(*first, *last);
  pieces.erase(first + 1, last + 1);
  return pieces;
}

SacctRow SacctLayout::parse(std::string_view row, SacctTimes& times, EarlierRows& earlier) const {
  std::vector<std::string_view> cells = pieces_of(row);
  std::vector<std::string> unquoted;
  if (may_quote_ && contains(row, "\"")) unquoted = split_cells(row, delimiter_.front());
  if (!unquoted.empty() && unquoted.size() <= columns_.size()) cells.assign(unquoted.begin(), unquoted.end());
  if (cells.size() > columns_.size()) cells = without_surplus(cells, times).value_or(cells);
  if (cells.size() != columns_.size()) {
    const std::string advice = fmt::format("; a cell with {} needs quotes, or sacct another --delimiter",
                                           delimiter_ == "," ? "a comma" : "the delimiter");
    return BadRow{fmt::format("the row has {}, and the header {}{}", quantity(cells.size(), "column"),
                              columns_.size(), cells.size() > columns_.size() ? advice : "")};
  }
  const bool has_line_break = contains(row, "\n");
  SacctCells by_field;
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    if (has_line_break && !columns_[index].may_hold_line_break() && contains(cells[index], "\n"))
      return BadRow{"a line breaks outside free text"};
    if (const auto field = columns_[index].field)
      by_field[static_cast<std::size_t>(*field)] = trimmed(cells[index]);
  }
  return parse_sacct_row(by_field, times, earlier);
}

bool SacctLayout::is_row_of_its_own(std::string_view line, std::string_view row_above,
                                    SacctTimes& times) const {
  const std::vector<std::string_view> pieces = split_at(line, delimiter_);
  for (std::size_t index = 0; index < columns_.size() && index + 1 < pieces.size(); ++index) {
    if (columns_[index].may_hold_line_break()) break;
    const bool is_id = columns_[index].field == SacctField::id || columns_[index].field == SacctField::raw_id;
    if (is_id && has_form_of(SacctField::id, trimmed(pieces[index]), times)) return true;
  }
  // Once a row has its state, a line with another, or with as many columns as a row, is not part of it.
  const auto is_state = [&](std::string_view piece) {
    return has_form_of(SacctField::state, trimmed(piece), times);
  };
  const bool has_state = std::ranges::any_of(pieces, is_state);
  if (!has_state && pieces.size() < columns_.size()) return false;
  const std::vector<std::string_view> above = split_at(row_above, delimiter_);
  // A command line may have any number of pipes, so its pieces say nothing.
  const bool has_command_line =
      std::ranges::count(columns_, SacctColumn::Content::command_line, &SacctColumn::content) > 0 &&
      std::ranges::any_of(above, begins_as_submission);
  const bool are_nearly_two_rows =
      !has_command_line && above.size() + pieces.size() + 2 >= 2 * columns_.size();
  return std::ranges::any_of(above, is_state) || (has_state && are_nearly_two_rows);
}

}  // namespace sadvise
