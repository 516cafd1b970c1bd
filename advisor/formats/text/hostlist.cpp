#include "advisor/formats/text/hostlist.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>

#include "advisor/formats/text/text.hpp"
#include "models/network/graph/topology.hpp"

namespace sadvise {
namespace {

constexpr std::string_view digits = "0123456789";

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

bool separates_items(char letter) {
  return letter == ',' || letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n';
}

class Parser {
 public:
  /// `items` is null if the names are only counted.
  Parser(std::string_view hostlist, std::vector<Item>* items)
      : hostlist_(hostlist), rest_(hostlist), items_(items) {
    while (!rest_.empty()) separates_items(rest_.front()) ? rest_.remove_prefix(1) : take_item();
  }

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

  Range range_in(std::string_view text) const {
    const auto* const dash = std::ranges::find(text, '-');
    const std::string_view low = trimmed({text.begin(), dash});
    Range range{.low = bound(low), .width = low.size()};
    range.high = dash == text.end() ? range.low : bound(trimmed({dash + 1, text.end()}));
    if (range.low > range.high) refuse(fmt::format("the range {} runs backward", text));
    return range;
  }

  struct Bracket {
    std::uint64_t numbers = 0;
    std::size_t longest_number = 0;
  };

  Bracket take_bracket() {
    const std::size_t close = rest_.find(']');
    if (close == std::string_view::npos) refuse("a [ is never closed");
    Bracket bracket;
    std::uint64_t highest = 0;
    for (const char *start = rest_.begin() + 1, *end = rest_.begin() + close; start <= end;) {
      const std::string_view text(start, std::ranges::find(start, end, ','));
      start += text.size() + 1;
      const Range range = range_in(text);
      check_count(bracket.numbers += range.high - range.low + 1);
      highest = std::max(highest, range.high);
      bracket.longest_number = std::max(bracket.longest_number, range.width);
      if (items_ != nullptr) items_->back().back().ranges.push_back(range);
    }
    bracket.longest_number = std::max(bracket.longest_number, fmt::format_int(highest).size());
    rest_.remove_prefix(close + 1);
    return bracket;
  }

  void take_item() {
    if (items_ != nullptr) items_->emplace_back();
    std::uint64_t names = 1;
    std::size_t longest_name = 0;
    while (!rest_.empty() && !separates_items(rest_.front())) {
      const auto ends_text = [](char letter) {
        return letter == '[' || letter == ']' || separates_items(letter);
      };
      const std::string_view text(rest_.begin(), std::ranges::find_if(rest_, ends_text));
      rest_.remove_prefix(text.size());
      if (!std::ranges::all_of(text, [](char letter) { return letter > ' ' && letter <= '~'; }))
        refuse("a name may hold only printable ASCII");
      if (rest_.starts_with(']')) refuse("a ] has no [");
      if (items_ != nullptr) items_->back().push_back({text});
      const Bracket bracket = rest_.starts_with('[') ? take_bracket() : Bracket{1};
      check_count(names *= bracket.numbers);
      longest_name += text.size() + bracket.longest_number;
      if (longest_name > max_name_length)
        refuse(fmt::format("a name has over {} characters", max_name_length));
    }
    check_count(names_ += names);
  }

  std::string_view hostlist_;
  std::string_view rest_;
  std::vector<Item>* items_;
  std::size_t names_ = 0;
};

void append_number(std::uint64_t number, std::size_t width, std::string& name) {
  const fmt::format_int written(number);
  name.append(width - std::min(width, written.size()), '0').append(written.data(), written.size());
}

/// Appends every name that starts with `start` and goes on as `pieces` say.
void expand(std::span<const Piece> pieces, std::string start, std::vector<std::string>& names) {
  if (pieces.empty()) return names.push_back(std::move(start));
  start += pieces.front().text;
  if (pieces.front().ranges.empty()) return expand(pieces.subspan(1), std::move(start), names);
  for (const Range& range : pieces.front().ranges) {
    for (std::uint64_t number = range.low; number <= range.high; ++number) {
      if (pieces.size() == 1) {
        append_number(number, range.width, names.emplace_back(start));
        continue;
      }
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

std::size_t count_hostlist(std::string_view hostlist) { return Parser(hostlist, nullptr).names(); }

std::vector<std::string> expand_hostlist(std::string_view hostlist) {
  std::vector<Item> items;
  const Parser parser(hostlist, &items);
  std::vector<std::string> names;
  names.reserve(parser.names());
  for (const Item& item : items) expand(item, {}, names);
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

std::string sorted_hostlist(std::vector<std::string> names) {
  std::ranges::sort(names, natural_less);
  return compress_hostlist(names);
}

}  // namespace sadvise
