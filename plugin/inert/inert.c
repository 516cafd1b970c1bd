/* Accepts --advise and does nothing, so that users' scripts keep working where sadvise.so is not loaded:
 * after its removal, or after an upgrade of Slurm. One build loads into every release from 22.05 to 26.05. */

#include <dlfcn.h>
#include <limits.h>
#include <slurm/slurm.h>
#include <slurm/spank.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#pragma weak slurm_api_version

/* The real plugin's name: Slurm stores a waiting job's --advise under it. */
const char plugin_name[] = "sadvise";
const char plugin_type[] = "spank";
const unsigned int spank_plugin_version = 1;
unsigned int plugin_version = SLURM_VERSION_NUMBER;

/* Slurm compares plugin_version with its own release just after it has opened this file. The little that is
 * used of spank.h is the same in all these releases; another must be checked before it is added. */
__attribute__((constructor)) static void take_the_release_of_slurm(void) {
  static const struct {
    long api;
    unsigned int year, month;
  } releases[] = {{38, 22, 5},  {39, 23, 2}, {40, 23, 11}, {41, 24, 5},
                  {42, 24, 11}, {43, 25, 5}, {44, 25, 11}, {45, 26, 5}};
  if (slurm_api_version == NULL) return;
  for (size_t index = 0; index < sizeof releases / sizeof releases[0]; ++index) {
    if (releases[index].api == SLURM_VERSION_MAJOR(slurm_api_version()))
      plugin_version = SLURM_VERSION_NUM(releases[index].year, releases[index].month, 0);
  }
}

/* Slurm complains to the user of an option that two plugins offer. It opens them all before it calls a hook.
 */
static bool real_plugin_is_in_use(void) {
  Dl_info self;
  if (dladdr(plugin_name, &self) == 0) return false;
  const char* const slash = strrchr(self.dli_fname, '/');
  if (slash == NULL) return false;
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%.*s/sadvise.so", (int)(slash - self.dli_fname), self.dli_fname);

  void* const real = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
  if (real == NULL) return false;
  /* It stays in memory even if Slurm has refused it for its release. */
  const unsigned int* const version = dlsym(real, "plugin_version");
  const bool accepted = version != NULL && *version >> 8U == plugin_version >> 8U;
  dlclose(real);
  return accepted;
}

int slurm_spank_init(spank_t spank, int argc __attribute__((unused)), char** argv __attribute__((unused))) {
  static struct spank_option option = {.name = "advise",
                                       .arginfo = "WORDS",
                                       .usage = "Ignored: the placement advisor is not in use.",
                                       .has_arg = 1};
  if (!real_plugin_is_in_use()) spank_option_register(spank, &option);
  return ESPANK_SUCCESS;
}
