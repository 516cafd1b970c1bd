#include "plugin/helper/job_order.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <filesystem>

#include "models/core/error.hpp"

namespace sadvise::helper {
namespace {

namespace fs = std::filesystem;

/// An order is deleted by age, since nothing tells this host that a job has ended. This is longer than sites
/// let a job run.
constexpr std::chrono::days keep_time{30};
constexpr std::string_view keep_action = "keep the job's order of nodes";

fs::path private_folder() {
  fs::path folder = fmt::format("/dev/shm/sadvise-{}.orders", getuid());
  mkdir(folder.c_str(), 0700);
  struct stat status {};
  check_system(lstat(folder.c_str(), &status) == 0, keep_action);
  if (!S_ISDIR(status.st_mode) || status.st_uid != getuid())
    throw Error(fmt::format("cannot {}: {} is not the user's own folder", keep_action, folder.string()));
  return folder;
}

void remove_old_orders() {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(private_folder(), ignored)) {
    if (entry.last_write_time(ignored) + keep_time < fs::file_time_type::clock::now())
      fs::remove(entry, ignored);
  }
}

}  // namespace

JobOrder::JobOrder(const HelperInput& input)
    : allocation_(input.variable("SLURM_JOB_NODELIST") + ' ' + input.variable("SLURM_SPANK_SADVISE_TOKEN")),
      file_(open((private_folder() / std::to_string(input.number("job"))).c_str(),
                 O_RDWR | O_CREAT | O_CLOEXEC, 0600),
            keep_action) {
  check_system(flock(file_.get(), LOCK_EX) == 0, keep_action);
  if (file_.read_line() == allocation_) nodes_ = file_.read_line().value_or("");
  if (!nodes_) remove_old_orders();
}

void JobOrder::save(const std::string& nodes) {
  check_system(lseek(file_.get(), 0, SEEK_SET) == 0, keep_action);
  file_.write_all(fmt::format("{}\n{}\n", allocation_, nodes), keep_action);
  nodes_ = nodes;
}

void keep_slurms_order(const HelperInput& input) {
  try {
    if (JobOrder order(input); !order.nodes()) order.save("");
  } catch (const Error&) {
    // No step can open it either, and so none is reordered.
  }
}

}  // namespace sadvise::helper
