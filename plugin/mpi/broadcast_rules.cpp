#include "plugin/mpi/broadcast_rules.hpp"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <string_view>

namespace sadvise::preload {
namespace {

constexpr std::uint32_t max_segment_bytes = 1U << 30U;

/// Takes a number, and the character after it, off the front of `text`.
template <class Number>
bool take(std::string_view& text, Number& number, char after) {
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), number);
  if (failure != std::errc{} || end == text.end() || *end != after) return false;
  text = {end + 1, text.end()};
  return true;
}

}  // namespace

void BroadcastRules::share(const Mpi& mpi, Handle comm, const char* path) {
  int rank = 0;
  mpi.comm_rank(comm, &rank);
  if (rank == 0) read(path);
  mpi.bcast(this, sizeof *this, mpi.byte, 0, comm);
}

void BroadcastRules::read(const char* path) {
  std::FILE* const file = path != nullptr ? std::fopen(path, "re") : nullptr;
  if (file == nullptr) return;
  std::array<char, 128> line{};
  const auto next_line = [&] { return std::fgets(line.data(), line.size(), file) != nullptr; };
  bool is_valid = next_line() && std::strcmp(line.data(), broadcast_table_heading) == 0;
  while (is_valid && next_line()) is_valid = add(line.data());
  if (!is_valid || std::ferror(file) != 0) *this = {};
  std::fclose(file);
}

bool BroadcastRules::add(const char* line) {
  std::string_view text = line;
  BroadcastRule rule;
  if (size_ == rules_.size() || !take(text, rule.min_nodes, ' ') || !take(text, rule.min_ranks, ' ') ||
      !take(text, rule.min_bytes, ' ') || rule.min_bytes > INT64_MAX)
    return false;
  const std::size_t space = text.find(' ');
  if (space == std::string_view::npos) return false;
  const bool is_ours = std::string_view(text.data(), space) == round_optimal_name;
  text.remove_prefix(space + 1);
  if (!take(text, rule.segment_bytes, '\n') || rule.segment_bytes > max_segment_bytes) return false;

  if (!is_ours) rule.segment_bytes = 0;
  if (rule.segment_bytes > 0) least_bytes_ = std::clamp<std::int64_t>(rule.min_bytes, 1, least_bytes_);
  rules_[size_++] = rule;
  return true;
}

std::int64_t BroadcastRules::segment_bytes(std::uint32_t nodes, std::uint32_t ranks,
                                           std::int64_t bytes) const {
  for (std::size_t index = size_; index-- > 0;) {
    const BroadcastRule& rule = rules_[index];
    if (rule.min_nodes <= nodes && rule.min_ranks <= ranks &&
        static_cast<std::int64_t>(rule.min_bytes) <= bytes)
      return rule.segment_bytes;
  }
  return 0;
}

bool BroadcastRules::serves(std::uint32_t nodes, std::uint32_t ranks) const {
  return std::any_of(rules_.begin(), rules_.begin() + size_, [&](const BroadcastRule& rule) {
    return segment_bytes(nodes, ranks, static_cast<std::int64_t>(rule.min_bytes)) > 0;
  });
}

}  // namespace sadvise::preload
