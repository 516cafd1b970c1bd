#include "plugin/spank/batch.hpp"

#include <array>
#include <string_view>

#include "plugin/spank/session.hpp"

namespace sadvise::plugin {
namespace {

bool spans_nodes(spank_t spank) {
  std::array<char, 16> count{};
  return spank_getenv(spank, "SLURM_JOB_NUM_NODES", count.data(), count.size()) == ESPANK_SUCCESS &&
         std::string_view(count.data()) != "1";
}

}  // namespace

void on_task_start(spank_t spank) {
  std::uint32_t step = 0;
  if (spank_get_item(spank, S_JOB_STEPID, &step) != ESPANK_SUCCESS || step != SLURM_BATCH_SCRIPT) return;
  if (!spans_nodes(spank)) return;

  std::uint32_t job = 0;
  int argc = 0;
  char** argv = nullptr;
  char** environment = nullptr;
  if (spank_get_item(spank, S_JOB_ID, &job) != ESPANK_SUCCESS ||
      spank_get_item(spank, S_JOB_ARGV, &argc, &argv) != ESPANK_SUCCESS || argc == 0 ||
      spank_get_item(spank, S_JOB_ENV, &environment) != ESPANK_SUCCESS) {
    return;
  }
  HelperInput input;
  input.add("job", job);
  input.add("argument", argv[0]);
  input.add_all("variable", environment);
  if (const auto answer = session().ask("batch", std::move(input))) {
    for (const Setting& setting : answer->settings())
      spank_setenv(spank, setting.name.c_str(), setting.value.c_str(), setting.overwrites);
  }
}

}  // namespace sadvise::plugin
