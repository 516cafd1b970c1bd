#include "plugin/spank/slurm_options.hpp"

#include <dlfcn.h>

#include <cstdlib>

namespace sadvise::plugin {
namespace {

template <class Type>
Type* find_symbol(const char* name) {
  return reinterpret_cast<Type*>(dlsym(RTLD_DEFAULT, name));
}

bool has_variable(const char* name) { return std::getenv(name) != nullptr; }

}  // namespace

std::optional<Options> options_set() {
  auto* const all = find_symbol<void>("opt");
  auto* const next_set = find_symbol<bool(void*, char**, char**, std::size_t*)>("slurm_option_get_next_set");
  auto* const release = find_symbol<void(char**)>("slurm_xfree");
  if (all == nullptr || next_set == nullptr || release == nullptr) return std::nullopt;

  Options options;
  char* name = nullptr;
  char* value = nullptr;
  for (std::size_t position = 0; next_set(all, &name, &value, &position);) {
    options[name] = value == nullptr ? "" : value;
    release(&name);
    release(&value);
  }
  // Slurm reads these without marking an option as set.
  if (has_variable("SLURM_HOSTFILE")) options.try_emplace("nodelist");
  if (has_variable("SLURM_REQ_SWITCH") || has_variable("SBATCH_REQ_SWITCH") ||
      has_variable("SALLOC_REQ_SWITCH")) {
    options.try_emplace("switches");
  }
  return options;
}

std::string mpi_plugin() {
  auto* const all = find_symbol<void>("opt");
  auto* const get = find_symbol<char*(void*, const char*)>("slurm_option_get");
  auto* const release = find_symbol<void(char**)>("slurm_xfree");
  if (all == nullptr || get == nullptr || release == nullptr) return "";

  char* name = get(all, "mpi");
  std::string plugin = name == nullptr ? "none" : name;
  release(&name);
  return plugin;
}

bool set_rank_order(const std::string& hostlist, const std::string& tasks) {
  auto* const all = find_symbol<void>("opt");
  auto* const get = find_symbol<char*(void*, const char*)>("slurm_option_get");
  auto* const set = find_symbol<int(void*, const char*, const char*, bool)>("slurm_option_set");
  auto* const release = find_symbol<void(char**)>("slurm_xfree");
  if (all == nullptr || get == nullptr || set == nullptr || release == nullptr) return false;

  char* present = get(all, "ntasks");
  const bool fits = present != nullptr && tasks == present;
  release(&present);
  // Setting the count keeps srun from deriving another one later.
  return fits && set(all, "ntasks", tasks.c_str(), false) == 0 &&
         set(all, "nodelist", hostlist.c_str(), false) == 0 &&
         set(all, "distribution", "arbitrary", false) == 0;
}

}  // namespace sadvise::plugin
