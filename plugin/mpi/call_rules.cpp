#include "plugin/mpi/call_rules.hpp"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstring>

namespace sadvise::preload {
namespace {

constexpr std::uint32_t max_segment_bytes = 1U << 30U;

/// Takes the text up to `end`, and that character, off the front.
std::string_view take_word(std::string_view& text, char end = ' ') {
  const std::string_view word(text.data(), std::min(text.find(end), text.size()));
  text.remove_prefix(std::min(word.size() + 1, text.size()));
  return word;
}

template <class Number>
bool parse(std::string_view word, Number& number) {
  const auto [end, failure] = std::from_chars(word.begin(), word.end(), number);
  return failure == std::errc{} && end == word.end();
}

template <NamedEnum Enum>
bool parse(std::string_view word, Enum& value) {
  const std::optional<Enum> found = find_named<Enum>(word);
  if (found) value = *found;
  return found.has_value();
}

bool parse(std::string_view word, Bounds& bounds) {
  return parse(take_word(word, '-'), bounds.min) && parse(word, bounds.max) && bounds.min <= bounds.max;
}

bool parse(std::string_view word, Collective collective, CallCandidate& candidate) {
  std::string_view name = take_word(word, '/');
  candidate.by_node = name.ends_with(by_node_suffix);
  if (candidate.by_node) name.remove_suffix(std::strlen(by_node_suffix));
  if (!parse(name, candidate.method) || !parse(word, candidate.segment_bytes)) return false;
  const OwnSchedule* const schedule = find_own_schedule(collective, candidate.method);
  return schedule != nullptr && (schedule->runs_by_node || !candidate.by_node) &&
         candidate.segment_bytes <= (schedule->segments ? max_segment_bytes : 0);
}

bool parse(std::string_view line, CallRule& rule) {
  if (!parse(take_word(line), rule.collective) || !parse(take_word(line), rule.operands) ||
      !parse(take_word(line), rule.nodes) || !parse(take_word(line), rule.ranks_per_node) ||
      !parse(take_word(line), rule.bytes) || !parse(take_word(line), rule.use))
    return false;
  while (!line.empty()) {
    if (rule.candidate_count == max_candidates ||
        !parse(take_word(line), rule.collective, rule.candidates[rule.candidate_count++]))
      return false;
  }
  return true;
}

bool fits(const CallRule& rule, std::uint32_t nodes, std::uint32_t ranks) {
  return rule.nodes.contains(nodes) && rule.ranks_per_node.contains((ranks + nodes - 1) / nodes);
}

}  // namespace

void CallRules::read(const char* path, std::string_view library) {
  size_ = 0;
  std::FILE* const file = path != nullptr ? std::fopen(path, "re") : nullptr;
  if (file == nullptr) return summarise();
  std::array<char, 512> text{};
  const auto next_line = [&] { return std::fgets(text.data(), text.size(), file) != nullptr; };
  bool is_valid = next_line() && std::strcmp(text.data(), call_table_heading) == 0;
  for (bool is_ours = false; is_valid && next_line();) {
    std::string_view rest = text.data();
    is_valid = rest.ends_with('\n');
    std::string_view line = take_word(rest, '\n');
    if (line.starts_with("library ")) {
      take_word(line);
      is_ours = line == library;
    } else if (is_valid && is_ours) {
      is_valid = size_ < rules_.size() && parse(line, rules_[size_++] = {});
    }
  }
  if (!is_valid || std::ferror(file) != 0) size_ = 0;
  std::fclose(file);
  summarise();
}

void CallRules::summarise() {
  sizes_ = {};
  for (const CallRule& rule : std::span(rules_).first(size_)) {
    if (rule.candidate_count == 0 || rule.bytes.max == 0) continue;
    const std::uint64_t highest = bit_of(rule.bytes.max);
    const std::uint64_t bits = highest | (highest - bit_of(std::max<std::uint64_t>(rule.bytes.min, 1)));
    Sizes& sizes = sizes_[static_cast<std::size_t>(rule.collective)][static_cast<std::size_t>(rule.operands)];
    sizes.any |= bits;
    if (rule.use == RuleUse::always) sizes.always |= bits;
  }
}

bool CallRules::serves(std::uint32_t nodes, std::uint32_t ranks) const {
  return std::ranges::any_of(std::span(rules_).first(size_), [&](const CallRule& rule) {
    return rule.candidate_count > 0 && fits(rule, nodes, ranks);
  });
}

CallRules::Match CallRules::find(Collective collective, Operands operands, std::uint32_t nodes,
                                 std::uint32_t ranks, std::uint64_t bytes) const {
  Bounds same;
  for (const CallRule& rule : std::span(rules_).first(size_)) {
    if (rule.collective != collective || rule.operands != operands || !fits(rule, nodes, ranks)) continue;
    if (rule.bytes.contains(bytes))
      return {rule.candidate_count > 0 ? &rule : nullptr,
              {std::max(same.min, rule.bytes.min), std::min(same.max, rule.bytes.max)}};
    if (rule.bytes.max < bytes) same.min = std::max(same.min, rule.bytes.max + 1);
    if (rule.bytes.min > bytes) same.max = std::min(same.max, rule.bytes.min - 1);
  }
  return {nullptr, same};
}

}  // namespace sadvise::preload
