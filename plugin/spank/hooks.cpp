// The SPANK hooks. They run inside srun, sbatch, salloc and slurmstepd, so none may fail, throw or wait
// unbounded.

#include <string_view>

#include "plugin/spank/batch.hpp"
#include "plugin/spank/client.hpp"
#include "plugin/spank/missing_files.hpp"
#include "plugin/spank/node_numbers.hpp"
#include "plugin/spank/session.hpp"

namespace sadvise::plugin {
namespace {

template <class Hook>
int run_and_catch_all(Hook hook) noexcept {
  try {
    hook();
  } catch (...) {
    slurm_debug("sadvise: gave up after an internal error");
  }
  return ESPANK_SUCCESS;
}

int on_advise_option(int, const char* words, int) {
  return run_and_catch_all([&] { session().add_words(words); });
}

void start(spank_t spank, int argc, char** argv) {
  constexpr std::string_view config_key = "config=";
  for (int index = 0; index < argc; ++index) {
    if (std::string_view(argv[index]).starts_with(config_key))
      session().set_config(argv[index] + config_key.size());
  }
  static char name[] = "advise";
  static char argument[] = "WORDS";
  static char usage[] =
      "Steer the placement advisor: off, verbose, exact, fast, mpi, tag=NAME, pattern=P, with commas "
      "between. "
      "See sadvise(7).";
  static spank_option option{name, argument, usage, 1, 0, on_advise_option};
  spank_option_register(spank, &option);
}

bool in_client() { return spank_context() == S_CTX_LOCAL || spank_context() == S_CTX_ALLOCATOR; }

}  // namespace
}  // namespace sadvise::plugin

using namespace sadvise::plugin;

int slurm_spank_init(spank_t spank, int argc, char** argv) {
  return run_and_catch_all([&] {
    start(spank, argc, argv);
    if (in_client()) on_client_start(spank);
  });
}

int slurm_spank_init_post_opt(spank_t spank, int, char**) {
  return run_and_catch_all([&] {
    keep_helper(spank_context() == S_CTX_LOCAL);  // srun asks again at the launch
    if (in_client()) on_options_read(spank);
  });
}

int slurm_spank_local_user_init(spank_t spank, int, char**) {
  run_and_catch_all([&] { on_step_launch(spank); });
  return run_and_catch_all([] { keep_helper(false); });
}

int slurm_spank_user_init(spank_t spank, int, char**) {
  return run_and_catch_all([&] { check_in_with_srun(spank); });
}

int slurm_spank_task_init(spank_t spank, int, char**) {
  run_and_catch_all([&] { renumber_node(spank); });
  return run_and_catch_all([&] {
    copy_unreadable_rules(spank);
    replace_unloadable_preload(spank);
    on_task_start(spank);
  });
}

int slurm_spank_exit(spank_t, int, char**) {
  return run_and_catch_all([] {
    if (in_client()) on_client_exit();
  });
}
