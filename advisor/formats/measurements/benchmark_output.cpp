#include "advisor/formats/measurements/benchmark_output.hpp"

#include "advisor/formats/text/scanner.hpp"

namespace sadvise {
namespace {

std::string_view without_rank_label(std::string_view line) {
  constexpr std::string_view tag_end = "<stdout>:";
  line = trimmed(line);
  if (const std::size_t tag = line.starts_with('[') ? line.find(tag_end) : line.npos; tag != line.npos)
    return trimmed(line.substr(tag + tag_end.size()));
  const std::size_t digits = line.find_first_not_of("0123456789");
  const bool has_label =
      digits > 0 && digits != line.npos && (line.substr(digits) == ":" || line.substr(digits, 2) == ": ");
  return has_label ? trimmed(line.substr(digits + 1)) : line;
}

}  // namespace

std::vector<Line> unlabelled_lines(const TextFile& file) {
  std::vector<Line> lines = lines_of(file);
  for (Line& line : lines) line.text = without_rank_label(line.text);
  return lines;
}

std::vector<std::string_view> words_of(std::string_view line) {
  constexpr std::size_t max_words = 10'000;
  std::vector<std::string_view> words;
  for (Scanner scanner(line); !scanner.rest().empty() && words.size() < max_words;)
    words.push_back(scanner.word());
  return words;
}

std::optional<Benchmark> recognise_benchmark(const TextFile& file) {
  // A table of pairs may say in its title where its figures came from.
  if (contains(lower_case(std::string_view(file.content).substr(0, 1U << 16U)), "bandwidth_mb_s"))
    return std::nullopt;
  for (const auto& [number, text] : unlabelled_lines(file)) {
    const bool is_matrix = (text.starts_with("Send") || text.starts_with("Recv")) && contains(text, ":0");
    if (is_matrix || text.starts_with("START mpiGraph")) return Benchmark::mpigraph;
    if (text.starts_with("# OSU ")) return Benchmark::osu;
    if (text.starts_with("# nThread ") || (text.starts_with('#') && contains(text, " busbw ")))
      return Benchmark::nccl_tests;
  }
  return std::nullopt;
}

}  // namespace sadvise
