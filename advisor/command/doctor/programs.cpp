#include "advisor/command/doctor/checks.hpp"
#include "advisor/command/slurm_clients.hpp"
#include "advisor/system/child.hpp"

namespace sadvise::command {

std::vector<std::string> output_lines(std::vector<std::string> command) {
  command.insert(command.begin(), {"sh", "-c", R"(exec timeout 60 "$@" 2>&1 </dev/null)", "sh"});
  const std::vector<std::string> start = without_slurm_inputs();
  command.insert(command.begin(), start.begin(), start.end());
  Child program(command);
  std::vector<std::string> lines;
  while (auto line = program.channel().read_line()) lines.push_back(std::move(*line));
  return lines;
}

std::vector<std::string> text_after(const std::string& start, const std::vector<std::string>& lines) {
  std::vector<std::string> rests;
  for (const std::string& line : lines) {
    if (const std::size_t found = line.find(start); found != std::string::npos)
      rests.emplace_back(trimmed(std::string_view(line).substr(found + start.size())));
  }
  return rests;
}

}  // namespace sadvise::command
