#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/core/error.hpp"
#include "models/core/text_file.hpp"

namespace sadvise {

inline constexpr std::size_t max_file_bytes = std::size_t{64} << 20U;
inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// Reads a file whole. One that is not text is an Error, and so is one past the limits on its size, on a
/// line's length or on empty rows, as soon as that shows.
TextFile read_text_file(const std::filesystem::path& path);

/// The start of a file, or nothing if it cannot be read. Slurm's own limit on a batch script is 4 MiB.
std::string read_file_start(const std::filesystem::path& path, std::size_t max_bytes = std::size_t{4} << 20U);

struct Line {
  /// From 1.
  std::size_t number = 0;
  std::string_view text;
};

/// Views into the file's content, without a byte-order mark or line ends of any kind.
std::vector<Line> lines_of(const TextFile& file);

/// A line past the limit is an Error.
void check_line_length(const TextFile& file, std::size_t line, std::size_t bytes);

/// "NAME:LINE: CAUSE"
Error error_at(const TextFile& file, std::size_t line, std::string_view cause);

std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);
inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}
bool is_one_of(std::string_view word, std::initializer_list<std::string_view> choices);
/// Replaces each control character with `?`, so that untrusted text cannot send escape sequences to a
/// terminal, break a line, or reverse the direction of the text around it.
std::string printable(std::string_view text);
/// The trimmed pieces between separators, without the empty ones.
std::vector<std::string> split_list(std::string_view text, char separator = ',');

/// Nothing unless all of `text` is one finite number.
std::optional<double> parse_number(std::string_view text);
std::optional<std::uint64_t> parse_count(std::string_view text);

}  // namespace sadvise
