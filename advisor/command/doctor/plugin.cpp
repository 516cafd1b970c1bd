#include <fmt/format.h>
#include <glob.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "advisor/command/doctor/checks.hpp"

namespace sadvise::command {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

std::vector<fs::path> matches_of(const fs::path& pattern) {
  glob_t found{};
  glob(pattern.c_str(), 0, nullptr, &found);
  std::vector<fs::path> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

/// The words of the line that names the plugin, in this file or one that it includes. Empty if there is none.
Words find_plugin_line(const fs::path& stack, int depth = 0) {
  constexpr int max_depth = 8;
  if (depth > max_depth || !fs::is_regular_file(stack)) return {};
  TextFile file = read_text_file(stack);
  std::ranges::replace(file.content, '\t', ' ');
  for (const Line& line : lines_of(file)) {
    Words words = split_list(line.text.substr(0, line.text.find('#')), ' ');
    if (words.size() < 2) continue;
    if (words[0] != "include" && fs::path(words[1]).filename() == "sadvise.so") return words;
    for (const fs::path& included :
         words[0] == "include" ? matches_of(stack.parent_path() / words[1]) : std::vector<fs::path>{}) {
      if (Words found = find_plugin_line(included, depth + 1); !found.empty()) return found;
    }
  }
  return {};
}

fs::path plugstack_path() {
  const Words settings = output_lines({"scontrol", "show", "config"});
  const auto setting = [&](const std::string& name, const std::string& otherwise) {
    const Words values = text_after("= ", text_after(name + " ", settings));
    return values.empty() || values[0] == "(null)" ? otherwise : values[0];
  };
  const char* const own = std::getenv("SLURM_CONF");
  const fs::path slurm_conf = own != nullptr ? own : setting("SLURM_CONF", "/etc/slurm/slurm.conf");
  return slurm_conf.parent_path() / setting("PlugStackConfig", "plugstack.conf");
}

std::optional<Check> check_line(const Words& line, const Config& config) {
  const fs::path plugin = line[1];
  if (line[0] != "optional")
    return Check{"plugin", Result::failed,
                 "it is `required`, so its absence would stop jobs; make it `optional`"};
  if (plugin.is_absolute()) {
    const fs::path helper =
        (fs::canonical(plugin).parent_path() / "../../libexec/sadvise/sadvise-ask").lexically_normal();
    if (access(helper.c_str(), X_OK) != 0)
      return Check{"plugin", Result::failed, fmt::format("its helper {} cannot be run", helper.string())};
  }
  for (const std::string& file : text_after("config=", line)) {
    std::error_code missing;
    if ((fs::status(file, missing).permissions() & fs::perms::others_read) == fs::perms::none || missing)
      return Check{"plugin", Result::failed, fmt::format("users cannot read its configuration {}", file)};
    if (!fs::equivalent(file, config.origin, missing))
      return Check{"plugin", Result::warning,
                   fmt::format("it reads {}, and this command another configuration", file)};
  }
  return std::nullopt;
}

}  // namespace

Check check_plugin(const Config& config) {
  const Words versions = text_after("slurm", output_lines({"srun", "--version"}));
  if (versions.empty()) return {"plugin", Result::skipped, "this host has no srun"};
  const std::string slurm = "Slurm " + versions[0].substr(versions[0].rfind(' ') + 1);
  const fs::path stack = plugstack_path();
  const Words line = find_plugin_line(stack);
  // `srun --help` lists --advise only if Slurm has loaded the plugin, which also proves that it was built for
  // this release.
  const Words help = output_lines({"srun", "--help"});
  const bool is_loaded = !text_after("Steer the placement advisor", help).empty();
  if (line.empty() && !is_loaded)
    return {"plugin", Result::warning,
            fmt::format("it is not enabled in {}, so no job asks", stack.string())};
  if (!is_loaded) {
    const Words complaints = text_after("srun: ", help);
    return {"plugin", Result::failed,
            fmt::format("{} does not load {}; it must exist, and be built for that release{}{}", slurm,
                        line[1], complaints.empty() ? "" : ". srun says: ", fmt::join(complaints, "; "))};
  }
  const Check loaded{"plugin", Result::ok, slurm + " loads it"};
  return line.empty() ? loaded : check_line(line, config).value_or(loaded);
}

}  // namespace sadvise::command
