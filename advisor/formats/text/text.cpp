#include "advisor/formats/text/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstring>
#include <fstream>

#include "models/core/control_characters.hpp"

namespace sadvise {
namespace {

/// Follows a file's lines as it is read.
class LineLimits {
 public:
  explicit LineLimits(const TextFile& file) : file_(file) {}

  void take(std::string_view block) {
    for (const char each : block) {
      if (each != '\r' && each != '\n') {
        ++line_bytes_;
        has_text_ = has_text_ || is_text(each);
      } else if (each == '\r' || last_ != '\r') {
        end_line();
      }
      last_ = each;
    }
    check_line_length(file_, line_, line_bytes_);
  }

 private:
  /// A spreadsheet may save all of its 1,048,576 rows, the empty ones too.
  static constexpr std::size_t max_empty_rows = 2'000'000;
  static constexpr std::size_t max_empty_mib = 16;

  static bool is_text(unsigned char byte) { return byte >= 0x80 || std::isalnum(byte) != 0; }

  void end_line() {
    check_line_length(file_, line_, line_bytes_);
    if (!has_text_ &&
        (++empty_rows_ > max_empty_rows || (empty_bytes_ += line_bytes_) > max_empty_mib << 20U)) {
      throw error_at(
          file_, line_,
          fmt::format("the rows without a letter or a digit are over the limit of {} rows or {} MiB",
                      max_empty_rows, max_empty_mib));
    }
    ++line_;
    line_bytes_ = 0;
    has_text_ = false;
  }

  const TextFile& file_;
  std::size_t line_ = 1;
  std::size_t line_bytes_ = 0;
  bool has_text_ = false;
  char last_ = '\0';
  std::size_t empty_rows_ = 0;
  std::size_t empty_bytes_ = 0;
};

}  // namespace

TextFile read_text_file(const std::filesystem::path& path) {
  const auto refuse = [&](std::string_view cause) {
    return Error(fmt::format("cannot read {}: {}", path.string(), cause));
  };
  std::ifstream stream(path, std::ios::binary);
  if (!stream) throw refuse(std::strerror(errno));

  TextFile file{path.string(), {}};
  std::error_code is_a_pipe;
  if (const std::uintmax_t size = std::filesystem::file_size(path, is_a_pipe); size <= max_file_bytes)
    file.content.reserve(size);
  LineLimits limits(file);
  std::array<char, 1U << 16U> buffer{};
  while (stream.read(buffer.data(), buffer.size()) || stream.gcount() > 0) {
    const std::string_view block(buffer.data(), stream.gcount());
    if (block.find('\0') != std::string_view::npos)
      throw refuse("it is binary or UTF-16; save it as UTF-8 text");
    if (file.content.size() + block.size() > max_file_bytes)
      throw refuse(fmt::format("it is over the limit of {} MiB", max_file_bytes >> 20U));
    limits.take(block);
    file.content += block;
  }
  if (stream.bad()) throw refuse(std::strerror(errno));
  return file;
}

std::string read_file_start(const std::filesystem::path& path, std::size_t max_bytes) {
  std::error_code unreadable;
  const std::uintmax_t size = std::filesystem::file_size(path, unreadable);
  std::string content(unreadable ? 0 : std::min<std::uintmax_t>(size, max_bytes), '\0');
  if (!content.empty() && !std::ifstream(path, std::ios::binary).read(content.data(), std::ssize(content)))
    return {};
  return content;
}

std::vector<Line> lines_of(const TextFile& file) {
  std::string_view rest = file.content;
  if (rest.starts_with(byte_order_mark)) rest.remove_prefix(byte_order_mark.size());

  // No table within the limit on bytes has lines as short as this would take.
  constexpr std::ptrdiff_t max_lines = 8'000'000;
  const std::ptrdiff_t line_ends = std::max(std::ranges::count(rest, '\n'), std::ranges::count(rest, '\r'));
  if (line_ends > max_lines)
    throw Error(fmt::format("cannot read {}: it is over the limit of {} lines", file.name, max_lines));

  std::vector<Line> lines;
  lines.reserve(line_ends + 1);
  while (!rest.empty()) {
    const std::string_view text(
        rest.begin(), std::ranges::find_if(rest, [](char each) { return each == '\r' || each == '\n'; }));
    lines.push_back({lines.size() + 1, text});
    rest.remove_prefix(text.size());
    if (rest.starts_with('\r')) rest.remove_prefix(1);
    if (rest.starts_with('\n')) rest.remove_prefix(1);
  }
  return lines;
}

void check_line_length(const TextFile& file, std::size_t line, std::size_t bytes) {
  constexpr std::size_t max_line_mib = 2;
  if (bytes > max_line_mib << 20U)
    throw error_at(file, line, fmt::format("the line is over the limit of {} MiB", max_line_mib));
}

Error error_at(const TextFile& file, std::size_t line, std::string_view cause) {
  return Error(fmt::format("{}:{}: {}", file.name, line, cause));
}

std::string_view trimmed(std::string_view text) {
  const auto is_blank = [](char each) { return each == ' ' || each == '\t' || each == '\r' || each == '\n'; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& character : lower)
    character = static_cast<char>(std::tolower(static_cast<unsigned char>(character)));
  return lower;
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::ranges::count(choices, word) > 0;
}

std::string printable(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const std::size_t control = control_bytes_at_start(text);
    safe += control > 0 ? '?' : text.front();
    text.remove_prefix(std::max<std::size_t>(control, 1));
  }
  return safe;
}

std::vector<std::string> split_list(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  while (!text.empty()) {
    const std::string_view piece = text.substr(0, text.find(separator));
    if (!trimmed(piece).empty()) pieces.emplace_back(trimmed(piece));
    text.remove_prefix(std::min(piece.size() + 1, text.size()));
  }
  return pieces;
}

std::optional<double> parse_number(std::string_view text) {
  // Most numbers are counts, which are read several times faster.
  if (const auto count = parse_count(text)) return static_cast<double>(*count);
  double value = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || stop != text.end() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::optional<std::uint64_t> parse_count(std::string_view text) {
  std::uint64_t count = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc{} || stop != text.end()) return std::nullopt;
  return count;
}

}  // namespace sadvise
