#include "models/network/graph/topology.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace sadvise {
namespace {

bool is_digit(char character) { return std::isdigit(static_cast<unsigned char>(character)) != 0; }

/// Takes the leading run of digits off `text`, and returns it without its leading zeros.
std::string_view take_number(std::string_view& text) {
  std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
  return digits;
}

}  // namespace

std::string name_from_guid(std::uint64_t guid) { return fmt::format("{:#018x}", guid); }

bool is_named_by_guid(std::string_view name) { return name.size() == 18 && name.starts_with("0x"); }

bool natural_less(std::string_view left, std::string_view right) {
  std::string_view left_rest = left;
  std::string_view right_rest = right;
  while (!left_rest.empty() && !right_rest.empty()) {
    if (is_digit(left_rest.front()) && is_digit(right_rest.front())) {
      const std::string_view left_number = take_number(left_rest);
      const std::string_view right_number = take_number(right_rest);
      if (left_number.size() != right_number.size()) return left_number.size() < right_number.size();
      if (left_number != right_number) return left_number < right_number;
    } else if (left_rest.front() != right_rest.front()) {
      return left_rest.front() < right_rest.front();
    } else {
      left_rest.remove_prefix(1);
      right_rest.remove_prefix(1);
    }
  }
  if (left_rest.empty() != right_rest.empty()) return left_rest.empty();
  return left < right;  // n09 and n9 are different hosts
}

}  // namespace sadvise
