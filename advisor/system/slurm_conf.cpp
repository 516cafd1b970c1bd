#include "advisor/system/slurm_conf.hpp"

#include <strings.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

namespace sadvise {
namespace {

bool is_key(const std::string& word, std::string_view key) {
  return word.size() == key.size() && strncasecmp(word.c_str(), key.data(), key.size()) == 0;
}

/// Without its comment, and joined with the lines that a backslash continues it on.
bool read_setting_line(std::istream& file, std::string& line) {
  line.clear();
  for (std::string part; std::getline(file, part);) {
    part.erase(std::min(part.find('#'), part.size()));
    line += part.substr(0, part.find_last_not_of(" \t\r") + 1);
    if (!line.ends_with('\\')) return true;
    line.pop_back();
  }
  return !line.empty();
}

std::optional<std::string> find_slurm_setting(const std::filesystem::path& path, std::string_view key,
                                              int depth) {
  constexpr int max_depth = 4;
  std::error_code missing;
  if (depth > max_depth || !std::filesystem::is_regular_file(path, missing)) return std::nullopt;
  std::optional<std::string> result;
  std::ifstream file(path);
  for (std::string line; read_setting_line(file, line);) {
    const std::size_t start = std::min(line.find_first_not_of(" \t"), line.size());
    const std::size_t end = std::min(line.find_first_of(" \t=", start), line.size());
    const std::string word = line.substr(start, end - start);
    if (!is_key(word, key) && !is_key(word, "include")) continue;
    std::string value = line.substr(std::min(line.find_first_not_of(" \t=\"", end), line.size()));
    value.erase(std::min(value.find_first_of(" \t\""), value.size()));
    if (is_key(word, key)) {
      result = value;
    } else if (auto included = find_slurm_setting(path.parent_path() / value, key, depth + 1)) {
      result = std::move(included);
    }
  }
  return result;
}

}  // namespace

std::filesystem::path slurm_conf_path() {
  if (const char* const own = std::getenv("SLURM_CONF"); own != nullptr && *own != '\0') return own;
  constexpr const char* usual = "/etc/slurm/slurm.conf";
  std::error_code missing;
  return std::filesystem::exists(usual, missing) ? usual : "/run/slurm/conf/slurm.conf";
}

std::optional<std::string> slurm_setting(const std::filesystem::path& slurm_conf, std::string_view key) {
  return find_slurm_setting(slurm_conf, key, 0);
}

std::optional<std::string> munge_socket_in(std::string_view auth_info) {
  // In the old form, the whole value is the path.
  if (auth_info.starts_with('/') && auth_info.find('=') == std::string_view::npos)
    return std::string(auth_info);
  std::istringstream options{std::string(auth_info)};
  for (std::string option; std::getline(options, option, ',');) {
    const std::size_t equals = option.find('=');
    if (equals != std::string::npos && is_key(option.substr(0, equals), "socket"))
      return option.substr(equals + 1);
  }
  return std::nullopt;
}

}  // namespace sadvise
