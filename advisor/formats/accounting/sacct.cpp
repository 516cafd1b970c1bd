#include "advisor/formats/accounting/sacct.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cstring>
#include <limits>

#include "advisor/formats/accounting/sacct_layout.hpp"
#include "advisor/formats/text/text.hpp"

namespace sadvise {
namespace {

constexpr std::size_t max_title_lines = 100;
constexpr std::size_t max_lines_of_a_row = 1000;
/// A file whose first job has not come after so many empty or bad rows, or so many bytes of them, is no dump.
constexpr std::size_t max_rows_before_a_job = 100'000;
constexpr std::size_t max_bytes_before_a_job = std::size_t{16} << 20U;

bool is_ascii(std::string_view text) {
  std::uint64_t bits = 0;
  for (; text.size() >= sizeof(bits); text.remove_prefix(sizeof(bits))) {
    std::uint64_t word = 0;
    std::memcpy(&word, text.data(), sizeof(word));
    bits |= word;
  }
  for (const unsigned char byte : text) bits |= byte;
  return (bits & 0x8080'8080'8080'8080U) == 0;
}

/// Each byte that is not UTF-8 becomes U+FFFD.
std::string as_utf8(std::string_view bytes) {
  using nlohmann::json;
  return json::parse(json(bytes).dump(-1, ' ', false, json::error_handler_t::replace)).get<std::string>();
}

/// A row, and the lines below it that are no rows themselves. sacct prints the line breaks in a command line,
/// a comment or a name as they are, so only the next row shows where this one ends.
struct OpenRow {
  struct FurtherLine {
    /// Where it ends in `text`.
    std::size_t end = 0;
    /// Why it is no row. Empty for a line with no content.
    std::string cause;
  };

  /// 0 if no row is open.
  std::size_t line = 0;
  std::string text;
  /// What its first line is alone.
  SacctRow first;
  EarlierRows earlier;
  std::vector<FurtherLine> further;
};

class SacctReader {
 public:
  SacctReader(const std::string& file_name, const SacctHandler& handle)
      : file_name_(file_name), handle_(handle) {}

  SacctSummary read(std::istream& input) {
    std::string buffer(max_sacct_line_bytes + 1, '\0');
    while (input.getline(buffer.data(), std::ssize(buffer)).gcount() > 0 && !input.bad()) {
      ++line_;
      bytes_read_ += input.gcount();
      if (input.fail()) {
        skip_long_line({buffer.data(), max_sacct_line_bytes}, input);
      } else {
        take_line({buffer.data(), static_cast<std::size_t>(input.gcount() - (input.eof() ? 0 : 1))});
      }
      if (!has_valid_row_) check_start();
    }
    if (input.bad()) throw Error(fmt::format("cannot read {} past line {}", file_name_, line_));
    if (!layout_) throw no_header();
    close_row();
    summary_.rows = line_ - 1 - joined_lines_;
    return std::move(summary_);
  }

 private:
  std::string at_line(std::string_view cause) const {
    return fmt::format("{}:{}: {}", file_name_, line_, cause);
  }

  Error no_header() const {
    return Error(
        fmt::format("cannot import {}: it has no header of column names with a delimiter between them; save "
                    "the output of: {}",
                    file_name_, sacct_command));
  }

  void check_start() const {
    if (line_ <= max_rows_before_a_job && bytes_read_ <= max_bytes_before_a_job) return;
    throw Error(fmt::format("cannot import {}: it has no job within the limit of {} rows or {} MiB{}",
                            file_name_, max_rows_before_a_job, max_bytes_before_a_job >> 20U,
                            summary_.problems.empty() ? "" : "; " + summary_.problems.front()));
  }

  void skip_long_line(std::string_view start, std::istream& input) {
    const std::string cause = fmt::format("the line is longer than {} bytes", max_sacct_line_bytes);
    if (!layout_) {
      // The file may be binary or have other line ends. This throws the error that says so.
      seek_header(start);
      throw Error(at_line(cause));
    }
    close_row();
    count_row(line_, BadRow{cause});
    input.clear();
    input.ignore(has_valid_row_ ? std::numeric_limits<std::streamsize>::max()
                                : std::streamsize{max_bytes_before_a_job},
                 '\n');
    bytes_read_ += input.gcount();
  }

  void take_line(std::string_view text) {
    if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
    if (text.ends_with('\r')) text.remove_suffix(1);
    if (!layout_) return seek_header(text);
    if (text.find_first_not_of("|;,\" \t") == std::string_view::npos) {
      if (has_room_for(text)) return extend_row(text, "");
      close_row();
      ++summary_.skipped[Skip::not_data];
      return;
    }
    // If dumps were concatenated and one lacked its final newline, the next header is attached to its last
    // row.
    if (text.size() > header_.size() && text.ends_with(header_)) text.remove_suffix(header_.size());
    if (text.ends_with(byte_order_mark)) text.remove_suffix(byte_order_mark.size());
    std::string repaired;
    if (!is_ascii(text)) text = repaired = as_utf8(text);

    const EarlierRows earlier = earlier_;
    SacctRow row = layout_->parse(text, times_, earlier_);
    if (auto* const bad = std::get_if<BadRow>(&row)) {
      if (contains(lower_case(text), "jobid") && take_header(text)) {
        ++summary_.skipped[Skip::not_data];
        return;
      }
      if (has_room_for(text) && !text.starts_with("sacct: ") &&
          !layout_->is_row_of_its_own(text, open_.text, times_))
        return extend_row(text, std::move(bad->cause));
    }
    close_row();
    open_.line = line_;
    open_.text = text;
    open_.first = std::move(row);
    open_.earlier = earlier;
  }

  bool has_room_for(std::string_view text) const {
    return open_.line > 0 && open_.further.size() < max_lines_of_a_row &&
           open_.text.size() + text.size() < max_sacct_line_bytes;
  }

  void extend_row(std::string_view text, std::string cause) {
    open_.text.append("\n").append(text);
    open_.further.push_back({open_.text.size(), std::move(cause)});
  }

  /// Gives the open row as many of the further lines as make it valid, and returns their number. It tries
  /// all, and then each of the first few, for a row that a footer follows.
  std::size_t join_lines(OpenRow& row) {
    constexpr std::size_t max_before_footer = 16;
    std::size_t count = row.further.size();
    while (count > 0 && row.further[count - 1].cause.empty()) --count;
    for (; count > 0; count = std::min(count - 1, max_before_footer)) {
      EarlierRows earlier = row.earlier;
      SacctRow whole =
          layout_->parse(std::string_view(row.text).substr(0, row.further[count - 1].end), times_, earlier);
      if (std::holds_alternative<BadRow>(whole)) continue;
      row.first = std::move(whole);
      break;
    }
    return count;
  }

  /// Above a header, lines that a row does not need are the next dump's title.
  void close_row(bool is_above_header = false) {
    OpenRow& row = open_;
    if (row.line == 0) return;
    const std::size_t joined =
        is_above_header && !std::holds_alternative<BadRow>(row.first) ? 0 : join_lines(row);
    joined_lines_ += joined;
    count_row(row.line, std::move(row.first));
    for (std::size_t index = joined; index < row.further.size(); ++index) {
      const std::string& cause = row.further[index].cause;
      count_row(row.line + index + 1,
                is_above_header || cause.empty() ? SacctRow(Skip::not_data) : BadRow{cause});
    }
    row.line = 0;
    row.further.clear();
  }

  void count_row(std::size_t line, SacctRow&& row) {
    const auto* const skip = std::get_if<Skip>(&row);
    if (skip != nullptr ? *skip != Skip::not_data : !std::holds_alternative<BadRow>(row))
      has_valid_row_ = true;
    if (auto* job = std::get_if<SacctJob>(&row)) {
      ++summary_.jobs;
      handle_(std::move(*job), bytes_read_);
    } else if (skip != nullptr) {
      ++summary_.skipped[*skip];
    } else if (++summary_.skipped[Skip::bad] <= max_sacct_problems) {
      summary_.problems.push_back(fmt::format("{}:{}: {}", file_name_, line, std::get<BadRow>(row).cause));
    }
  }

  void seek_header(std::string_view text) {
    if (text.find('\0') != std::string_view::npos) {
      throw Error(fmt::format("cannot import {}: it is compressed, binary or UTF-16; save it as UTF-8 text",
                              file_name_));
    }
    if (trimmed(text).find('\r') != std::string_view::npos) {
      throw Error(
          at_line("lines end in a lone carriage return; save the file with Unix or Windows line ends"));
    }
    if (take_header(text)) return;
    if (++summary_.skipped[Skip::not_data] > max_title_lines) throw no_header();
  }

  bool take_header(std::string_view text) {
    auto layout = SacctLayout::from_header(text);
    if (!layout) return false;
    if (const auto missing = layout->missing_columns(); !missing.empty()) {
      throw Error(at_line(fmt::format("the header lacks {}; this gives all that is needed: {}",
                                      fmt::join(missing, ", "), sacct_command)));
    }
    close_row(/*is_above_header=*/true);
    layout_ = std::move(layout);
    earlier_ = {};
    header_ = text;
    return true;
  }

  const std::string& file_name_;
  const SacctHandler& handle_;
  std::optional<SacctLayout> layout_;
  std::string header_;
  SacctTimes times_;
  EarlierRows earlier_;
  OpenRow open_;
  SacctSummary summary_;
  std::size_t line_ = 0;
  std::size_t joined_lines_ = 0;
  std::uint64_t bytes_read_ = 0;
  /// Of a job or a step, even one that is skipped.
  bool has_valid_row_ = false;
};

}  // namespace

const char* explanation_of(Skip skip) {
  constexpr std::array explanations{"empty lines, titles or repeated headers",
                                    "job steps, which their jobs cover", "jobs that never started",
                                    "jobs that had not ended; import them again later",
                                    "rows that could not be read"};
  return explanations.at(static_cast<std::size_t>(skip));
}

SacctSummary read_sacct(std::istream& input, const std::string& file_name, const SacctHandler& handle) {
  return SacctReader(file_name, handle).read(input);
}

}  // namespace sadvise
