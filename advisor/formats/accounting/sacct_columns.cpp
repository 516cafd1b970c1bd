#include "advisor/formats/accounting/sacct_columns.hpp"

#include <algorithm>

#include "advisor/formats/text/text.hpp"

namespace sadvise {
namespace {

using Content = SacctColumn::Content;

/// The search takes time by the square of this.
constexpr std::size_t max_surplus_pieces = 1000;
/// In a cell that is neither a list nor free text.
constexpr std::size_t max_inner_delimiters = 12;

Content content_of(SacctField field) {
  if (field == SacctField::name) return Content::job_name;
  if (field == SacctField::nodes) return Content::nodes;
  const bool is_word = field == SacctField::cluster || field == SacctField::user ||
                       field == SacctField::account || field == SacctField::partition;
  return is_word ? Content::word : Content::formed;
}

bool could_be_in_hostlist(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char each) {
    return std::isalnum(each) != 0 || contains("._-[],", std::string(1, each));
  });
}

/// The best way to fill the columns so far, for one number of surplus pieces.
struct Way {
  /// Each surplus piece costs more, the less likely its column is to hold a delimiter.
  std::size_t cost = 0;
  std::size_t surplus_before = 0;
  std::string_view nodes;
  bool is_ambiguous = false;
};

class ColumnFitter {
 public:
  ColumnFitter(std::span<const std::string_view> pieces, std::span<const SacctColumn> columns,
               std::string_view delimiter, SacctTimes& times)
      : pieces_(pieces),
        columns_(columns),
        delimiter_(delimiter),
        times_(times),
        surplus_(pieces.size() - columns.size()),
        ways_(columns.size() + 1, std::vector<std::optional<Way>>(surplus_ + 1)) {}

  std::optional<std::vector<std::string_view>> fit() {
    ways_[0][0].emplace();
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      for (std::size_t used = 0; used <= surplus_; ++used) {
        if (ways_[column][used]) extend(column, used);
      }
    }
    if (!ways_.back().back() || ways_.back().back()->is_ambiguous) return std::nullopt;
    std::vector<std::string_view> cells(columns_.size());
    for (std::size_t column = columns_.size(), used = surplus_; column-- > 0;) {
      const std::size_t before = ways_[column + 1][used]->surplus_before;
      cells[column] = joined_pieces(pieces_[column + before], pieces_[column + used]);
      used = before;
    }
    return cells;
  }

 private:
  void extend(std::size_t index, std::size_t used) {
    const SacctColumn& column = columns_[index];
    const Way& start = *ways_[index][used];
    for (std::size_t extra = 0; used + extra <= surplus_; ++extra) {
      const std::string_view last = pieces_[index + used + extra];
      const std::string_view cell = joined_pieces(pieces_[index + used], last);
      const bool is_unassigned = column.content == Content::nodes && cell == "None assigned";
      if (!is_unassigned && !may_take(column, last, extra)) return;
      if (column.content == Content::formed && !has_form_of(*column.field, trimmed(cell), times_)) continue;
      offer(ways_[index + 1][used + extra],
            {start.cost + (is_unassigned ? 0 : cost_of(column.content, cell, extra)), used,
             column.content == Content::nodes ? cell : start.nodes, start.is_ambiguous});
    }
  }

  /// Whether `piece` can be the column's piece number `position`, from 0.
  bool may_take(const SacctColumn& column, std::string_view piece, std::size_t position) const {
    if (column.may_hold_line_break()) return true;
    if (contains(piece, "\n")) return false;
    const bool is_first = position == 0;
    if (column.content == Content::settings) return contains(piece, "=") || (is_first && piece.empty());
    if (column.content == Content::nodes || column.content == Content::word) {
      if (!could_be_in_hostlist(trimmed(piece)) || (!is_first && !could_be_in_hostlist(delimiter_)))
        return is_first && column.content == Content::word && !contains(piece, "/");
      // Nearly every node has a number, and most words of a job's name have none.
      if (column.content == Content::nodes && delimiter_ == ",")
        return is_first || (piece.find_first_of("0123456789") != piece.npos && !contains(piece, " "));
    }
    return position <= max_inner_delimiters;
  }

  std::size_t cost_of(Content content, std::string_view cell, std::size_t surplus) const {
    if (content == Content::formed || content == Content::settings) return 0;
    if (content == Content::nodes || content == Content::job_name) return surplus;
    if (content != Content::command_line) return surplus * (content == Content::free_text ? 2 : 3);
    // Pipes and semicolons are at home in a command line, but it must not take commas from a list of nodes.
    const std::size_t cost = could_be_in_hostlist(delimiter_) ? 2 * surplus : 0;
    return cell.empty() || begins_as_submission(cell.substr(0, cell.find(delimiter_)))
               ? cost
               : cost + max_surplus_pieces;
  }

  static void offer(std::optional<Way>& best, const Way& way) {
    if (!best || way.cost < best->cost) {
      best = way;
    } else if (way.cost == best->cost && (way.is_ambiguous || way.nodes != best->nodes)) {
      best->is_ambiguous = true;
    }
  }

  std::span<const std::string_view> pieces_;
  std::span<const SacctColumn> columns_;
  std::string_view delimiter_;
  SacctTimes& times_;
  std::size_t surplus_;
  /// By the columns that are filled, and the surplus pieces that they have taken.
  std::vector<std::vector<std::optional<Way>>> ways_;
};

}  // namespace

SacctColumn::SacctColumn(std::string_view heading) {
  std::string name = lower_case(trimmed(heading));
  std::erase_if(name, [](char letter) { return letter == ' ' || letter == '_'; });
  const auto names = names_of(SacctField{});
  const auto* const known = std::ranges::find(names, name, lower_case);
  if (known != names.end()) {
    field = static_cast<SacctField>(known - names.begin());
    content = content_of(*field);
  } else if (name == "submitline") {
    content = Content::command_line;
  } else if (name.ends_with("comment") ||
             is_one_of(name, {"workdir", "constraints", "extra", "stdin", "stdout", "stderr", "container"})) {
    content = Content::free_text;
  } else if (contains(name, "tres")) {
    content = Content::settings;
  }
}

bool begins_as_submission(std::string_view text) {
  const std::string_view program = text.substr(0, text.find(' '));
  return is_one_of(program.substr(program.rfind('/') + 1), {"sbatch", "srun", "salloc"});
}

std::optional<std::vector<std::string_view>> fit_to_columns(std::span<const std::string_view> pieces,
                                                            std::span<const SacctColumn> columns,
                                                            std::string_view delimiter, SacctTimes& times) {
  if (pieces.size() < columns.size() || pieces.size() > columns.size() + max_surplus_pieces)
    return std::nullopt;
  // Every row has a state, and a long search is not begun without one.
  const auto is_state = [&](std::string_view piece) {
    return has_form_of(SacctField::state, trimmed(piece), times);
  };
  if (pieces.size() > columns.size() + max_surplus_pieces / 20 && std::ranges::none_of(pieces, is_state))
    return std::nullopt;
  return ColumnFitter(pieces, columns, delimiter, times).fit();
}

}  // namespace sadvise
