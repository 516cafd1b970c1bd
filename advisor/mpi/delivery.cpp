#include "advisor/mpi/delivery.hpp"

#include <fstream>
#include <sstream>

#include "advisor/formats/config/config.hpp"

namespace sadvise {

Delivery deliver(const Hints& hints, Rank ranks, const std::optional<HintsDirectory>& directory) {
  Delivery delivery;
  for (const auto& library : mpi_libraries()) {
    std::vector<Hint> own = hints.algorithms;
    std::erase_if(own, [&](const Hint& hint) { return hint.library != library->name(); });
    if (own.empty()) continue;
    std::string rules_path;
    if (library->takes_rules_file()) {
      delivery.rules_digest = directory.value().publish(HintFile::rules, library->rules_file(own, ranks));
      rules_path = directory->path() / hint_file_name(HintFile::rules, *delivery.rules_digest);
    }
    delivery.variables.merge(library->hint_variables(own, rules_path));
  }
  if (!hints.call_tables.empty())
    delivery.table_digest =
        directory.value().publish(HintFile::call_table, call_table_file(hints.call_tables));
  return delivery;
}

std::string deliver_preload(const HintsDirectory& directory, bool is_mpi3) {
  const auto read = [](const char* name) {
    const std::filesystem::path path = installed_path("lib/sadvise") / name;
    std::ostringstream content;
    if (!(content << std::ifstream(path, std::ios::binary).rdbuf()))
      throw Error("cannot read " + path.string());
    return content.str();
  };
  // Read once, so that an upgrade under a running daemon cannot show it half a file later.
  static const std::string whole = read(installed_preload_name(/*is_mpi3=*/false));
  static const std::string mpi3 = read(installed_preload_name(/*is_mpi3=*/true));
  return directory.publish(HintFile::preload, is_mpi3 ? mpi3 : whole);
}

std::vector<std::string> summary_of(const Hints& hints) {
  std::vector<std::string> lines;
  for (const Hint& hint : hints.algorithms) {
    const MpiLibrary& library = mpi_library(hint.library);
    lines.push_back(hint.summary +
                    (library.takes_rules_file() ? "" : " (" + std::string(library.family()) + ")"));
  }
  for (const CallTable& table : hints.call_tables) {
    for (const std::string& line : table.summary)
      lines.push_back(line +
                      (hints.call_tables.size() > 1 ? " (preload, " + table.library + ")" : " (preload)"));
  }
  return lines;
}

}  // namespace sadvise
