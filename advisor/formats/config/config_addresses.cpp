#include "advisor/formats/config/config_addresses.hpp"

#include <cstdlib>
#include <utility>

namespace sadvise {

std::optional<std::string> find_config(const std::string& given) {
  if (!given.empty()) return given;
  if (const char* const named = std::getenv("SADVISE_CONF"); named != nullptr && *named != '\0') return named;
  // The configuration of a program in /usr is in /etc.
  const std::filesystem::path installed = installed_path("etc/sadvise.yaml");
  const std::filesystem::path path = installed == "/usr/etc/sadvise.yaml" ? "/etc/sadvise.yaml" : installed;
  return std::filesystem::exists(path) ? std::optional(path.string()) : std::nullopt;
}

Config read_connection_settings(const TextFile& file) {
  // The other lines are left empty, so that an error names the right line number.
  TextFile kept{file.name};
  std::size_t line_number = 1;
  for (const Line& line : lines_of(file)) {
    const std::string key = lower_case(line.text.substr(0, line.text.find_first_of(" :")));
    if (key != "server" && key != "user" && key != "database") continue;
    kept.content.append(line.number - std::exchange(line_number, line.number), '\n').append(line.text);
  }
  return read_config(kept);
}

}  // namespace sadvise
