#include "plugin/spank/inherited.hpp"

#include <unistd.h>

#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

namespace sadvise::plugin {
namespace {

constexpr std::string_view tuned_prefix = "OMPI_MCA_coll_tuned_";
constexpr const char* dynamic_rules_variable = "OMPI_MCA_coll_tuned_use_dynamic_rules";

std::vector<std::string> names_starting(std::string_view prefix) {
  std::vector<std::string> names;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (text.starts_with(prefix)) names.emplace_back(text.substr(0, text.find('=')));
  }
  return names;
}

}  // namespace

std::string without_entry(std::string list, std::string_view entry) {
  for (std::size_t at = 0; (at = list.find(entry)) != std::string::npos;)
    list.erase(at == 0 ? 0 : at - 1, entry.size() + 1);
  return list;
}

void drop_inherited_hints() {
  bool we_enabled_dynamic_rules = false;
  for (const std::string& marker : names_starting(marker_prefix)) {
    const std::string name = marker.substr(marker_prefix.size());
    const char* const present = std::getenv(name.c_str());
    const char* const ours = std::getenv(marker.c_str());
    const bool unchanged = present != nullptr && ours != nullptr && std::string_view(present) == ours;
    if (name == preload_variable && present != nullptr && ours != nullptr && *ours != '\0') {
      const std::string rest = without_entry(present, ours);
      rest.empty() ? unsetenv(name.c_str()) : setenv(name.c_str(), rest.c_str(), 1);
    } else if (unchanged && name == dynamic_rules_variable) {
      we_enabled_dynamic_rules = true;
    } else if (unchanged) {
      unsetenv(name.c_str());
    }
    unsetenv(marker.c_str());
  }
  // A script that tunes Open MPI itself sets use_dynamic_rules to the same value that we did. So that
  // variable is removed only if no other one of coll_tuned remains.
  if (we_enabled_dynamic_rules && names_starting(tuned_prefix).size() == 1) unsetenv(dynamic_rules_variable);
}

}  // namespace sadvise::plugin
