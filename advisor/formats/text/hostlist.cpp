#include "advisor/formats/text/hostlist.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>

#include "advisor/formats/text/text.hpp"

namespace sadvise {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr std::string_view item_separators = ", \t\r\n";

/// More digits than this would not fit the numbers that Slurm counts with.
constexpr std::size_t max_digits = 18;

struct Range {
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  /// The number of digits in the low bound, counting leading zeros.
  std::size_t width = 0;
};

/// Some text, and the bracket that follows it, if any.
struct Piece {
  std::string_view text;
  std::vector<Range> ranges;
};

/// One item of the list, such as r[1-2]n[1-4].
using Item = std::vector<Piece>;

class Parser {
 public:
  explicit Parser(std::string_view hostlist) : hostlist_(hostlist), rest_(hostlist) {
    while (!rest_.empty()) {
      if (item_separators.find(rest_.front()) == std::string_view::npos) {
        take_item();
      } else {
        rest_.remove_prefix(1);
      }
    }
  }

  const std::vector<Item>& items() const { return items_; }
  std::size_t names() const { return names_; }

 private:
  [[noreturn]] void refuse(std::string_view cause) const {
    constexpr std::size_t shown = 60;
    throw Error(fmt::format("cannot expand hostlist '{}{}': {}", hostlist_.substr(0, shown),
                            hostlist_.size() > shown ? "..." : "", cause));
  }

  void check_count(std::uint64_t count) const {
    if (count > max_hostlist_names) refuse("it has over a million names");
  }

  std::uint64_t bound(std::string_view text) const {
    const auto value = parse_count(text);
    if (!value || text.size() > max_digits) {
      refuse(
          fmt::format("'{}' in brackets is not a number of 1 to {} digits", text.substr(0, 30), max_digits));
    }
    return *value;
  }

  std::vector<Range> take_bracket() {
    const std::size_t close = rest_.find(']');
    if (close == std::string_view::npos) refuse("a [ is never closed");
    std::vector<Range> ranges;
    for (std::size_t start = 1; start <= close;) {
      const std::string_view range = rest_.substr(start, rest_.find_first_of(",]", start) - start);
      start += range.size() + 1;
      const std::size_t dash = range.find('-');
      const std::string_view low = trimmed(range.substr(0, dash));
      const std::string_view high = dash == std::string_view::npos ? low : trimmed(range.substr(dash + 1));
      ranges.push_back({bound(low), bound(high), low.size()});
      check_count(ranges.size());
      if (ranges.back().low > ranges.back().high) refuse(fmt::format("the range {} runs backward", range));
    }
    rest_.remove_prefix(close + 1);
    return ranges;
  }

  void take_item() {
    Item& item = items_.emplace_back();
    std::uint64_t names = 1;
    std::size_t longest_name = 0;
    while (!rest_.empty() && item_separators.find(rest_.front()) == std::string_view::npos) {
      Piece& piece = item.emplace_back(Piece{rest_.substr(0, rest_.find_first_of("[], \t\r\n"))});
      rest_.remove_prefix(piece.text.size());
      if (!std::ranges::all_of(piece.text, [](unsigned char letter) { return std::isgraph(letter) != 0; })) {
        refuse("a name may hold only printable ASCII");
      }
      if (rest_.starts_with(']')) refuse("a ] has no [");
      if (rest_.starts_with('[')) piece.ranges = take_bracket();

      std::uint64_t numbers = 0;
      std::size_t widest = 0;
      std::uint64_t highest = 0;
      for (const Range& range : piece.ranges) {
        check_count(numbers += range.high - range.low + 1);
        widest = std::max(widest, range.width);
        highest = std::max(highest, range.high);
      }
      if (!piece.ranges.empty()) widest = std::max(widest, std::to_string(highest).size());
      check_count(names *= std::max<std::uint64_t>(numbers, 1));
      longest_name += piece.text.size() + widest;
      if (longest_name > max_name_length)
        refuse(fmt::format("a name has over {} characters", max_name_length));
    }
    check_count(names_ += names);
  }

  std::string_view hostlist_;
  std::string_view rest_;
  std::vector<Item> items_;
  std::size_t names_ = 0;
};

void append_number(std::uint64_t number, std::size_t width, std::string& name) {
  const std::string written = std::to_string(number);
  name.append(width - std::min(width, written.size()), '0').append(written);
}

/// Appends every name that starts with `start` and goes on as `pieces` say.
void expand(std::span<const Piece> pieces, std::string start, std::vector<std::string>& names) {
  if (pieces.empty()) return names.push_back(std::move(start));
  start += pieces.front().text;
  if (pieces.front().ranges.empty()) return expand(pieces.subspan(1), std::move(start), names);
  for (const Range& range : pieces.front().ranges) {
    for (std::uint64_t number = range.low; number <= range.high; ++number) {
      std::string longer = start;
      append_number(number, range.width, longer);
      expand(pieces.subspan(1), std::move(longer), names);
    }
  }
}

/// A name that ends in a number. Every Slurm release takes a bracket there, but not before a suffix.
struct NumberedName {
  std::string_view prefix;
  std::string_view number;
};

std::optional<NumberedName> as_numbered(std::string_view name) {
  const std::size_t start = name.find_last_not_of(digits) + 1;
  if (start == name.size() || name.size() - start > max_digits) return std::nullopt;
  return NumberedName{name.substr(0, start), name.substr(start)};
}

std::string compress_numbers(const std::vector<std::string_view>& numbers) {
  std::string ranges;
  for (std::size_t first = 0; first < numbers.size();) {
    const std::uint64_t low = parse_count(numbers[first]).value();
    std::size_t end = first + 1;
    while (end < numbers.size() &&
           numbers[end] == fmt::format("{:0{}}", low + end - first, numbers[first].size())) {
      ++end;
    }
    ranges.append(first == 0 ? "" : ",").append(numbers[first]);
    if (end - first > 1) ranges.append("-").append(numbers[end - 1]);
    first = end;
  }
  return ranges;
}

}  // namespace

std::size_t count_hostlist(std::string_view hostlist) { return Parser(hostlist).names(); }

std::vector<std::string> expand_hostlist(std::string_view hostlist) {
  const Parser parser(hostlist);
  std::vector<std::string> names;
  names.reserve(parser.names());
  for (const Item& item : parser.items()) expand(item, {}, names);
  return names;
}

std::string compress_hostlist(const std::vector<std::string>& names) {
  std::string hostlist;
  for (std::size_t first = 0; first < names.size();) {
    const auto lead = as_numbered(names[first]);
    std::vector<std::string_view> numbers;
    for (std::size_t index = first; lead && index < names.size(); ++index) {
      const auto next = as_numbered(names[index]);
      if (!next || next->prefix != lead->prefix) break;
      numbers.push_back(next->number);
    }
    if (first > 0) hostlist += ',';
    hostlist +=
        numbers.size() > 1 ? fmt::format("{}[{}]", lead->prefix, compress_numbers(numbers)) : names[first];
    first += std::max<std::size_t>(numbers.size(), 1);
  }
  return hostlist;
}

}  // namespace sadvise
