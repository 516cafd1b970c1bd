#include "models/core/request.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

namespace sadvise {
namespace {

/// A count, with one of Slurm's suffixes for powers of 1024.
std::optional<std::uint64_t> gres_count(std::string_view text) {
  std::uint64_t count = 0;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), count);
  if (failure != std::errc{} || text.end() - end > 1) return std::nullopt;
  if (end == text.end()) return count;
  const std::size_t power = std::string_view("kmgtp").find(static_cast<char>(std::tolower(*end)));
  if (power == std::string_view::npos) return std::nullopt;
  return count << (10 * (power + 1));
}

/// Takes the text up to the first separator off `text`. What is in parentheses is skipped.
std::string take_field(std::string_view& text, std::string_view separators) {
  std::string field;
  for (bool in_parentheses = false; !text.empty();) {
    const char next = text.front();
    text.remove_prefix(1);
    if (next == '(' || next == ')') {
      in_parentheses = next == '(';
    } else if (!in_parentheses) {
      if (separators.find(next) != std::string_view::npos) break;
      field += next;
    }
  }
  return field;
}

}  // namespace

std::vector<Gres> parse_gres(std::string_view list) {
  std::vector<Gres> resources;
  while (!list.empty()) {
    const std::string entry = take_field(list, ",");
    Gres gres;
    for (std::string_view rest = entry; !rest.empty();) {
      const std::string field = take_field(rest, ":/=");
      if (field == "gres" || field == "no_consume") continue;
      if (gres.name.empty()) {
        gres.name = field;
      } else if (const auto count = gres_count(field); count && rest.empty()) {
        gres.count = *count;
      } else {
        gres.type = field;
      }
    }
    if (!gres.name.empty() && gres.name != "none") resources.push_back(gres);
  }
  return resources;
}

}  // namespace sadvise
