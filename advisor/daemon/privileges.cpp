#include "advisor/daemon/privileges.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <grp.h>
#include <spdlog/spdlog.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <memory>

#include "advisor/system/accounts.hpp"
#include "advisor/weights/weights_child.hpp"

namespace sadvise::daemon {
namespace {

/// A folder that exists is the admin's, and stays as it is.
void make_folder(const std::filesystem::path& path, const Account& owner, mode_t mode) {
  std::error_code cause;
  const bool is_new = std::filesystem::create_directories(path, cause);
  if (cause) throw Error(fmt::format("cannot make the folder {}: {}", path.string(), cause.message()));
  if (!is_new) return;
  check_system(chmod(path.c_str(), mode) == 0 &&
                   (geteuid() != 0 || chown(path.c_str(), owner.user_id, owner.group_id) == 0),
               fmt::format("give {} to {}", path.string(), owner.name));
}

/// The daemon runs without this folder, so a failure is only logged. Its disk is shared and can hang, which
/// then holds up a process of its own.
void try_to_make_shared_folder(const std::filesystem::path& path, const Account& owner) {
  const std::string action = "make the folder " + path.string();
  std::array<int, 2> ends{};
  check_system(pipe2(ends.data(), O_CLOEXEC) == 0, action);
  Descriptor report(ends[0], action);
  const pid_t maker = fork();
  if (maker == 0) {
    dup2(ends[1], STDOUT_FILENO);
    closefrom(STDERR_FILENO + 1);  // or it would keep the daemon's port
    try {
      make_folder(path, owner, 0755);
    } catch (const std::exception& error) {
      dprintf(STDOUT_FILENO, "%s\n", error.what());
    }
    _exit(0);
  }
  close(ends[1]);
  check_system(maker > 0, action);
  if (!report.await_line(std::chrono::steady_clock::now() + std::chrono::seconds(5)))
    return spdlog::error("cannot {}: its disk does not answer", action);
  if (const auto failure = report.read_line()) spdlog::error("{}", *failure);
  waitpid(maker, nullptr, 0);
}

jobs::SetWeights start_weights_child(const Config& config) {
  // An order takes about 10 ms. Submissions and the reading of Slurm wait for one that is under way.
  constexpr std::chrono::seconds patience{3};
  auto child = std::make_shared<WeightsChild>(
      std::vector<std::string>{installed_path("libexec/sadvise/sadvise-weights"), config.database}, patience);
  return [child](WeightSet set, const std::vector<WeightChange>& changes) {
    if (!child->order(set, changes)) throw jobs::ChildEnded();
  };
}

}  // namespace

jobs::SetWeights start_child_and_drop_privileges(const Config& config) {
  const Account account = find_account(config.user);
  if (geteuid() != 0 && geteuid() != account.user_id) {
    throw Error(fmt::format("cannot run as {}: the configuration's `user` is {}", user_name(geteuid()),
                            account.name));
  }
  umask(022);
  make_folder(config.database.parent_path(), account, 0750);
  if (config.hints_directory) try_to_make_shared_folder(*config.hints_directory, account);
  umask(027);
  if (geteuid() != 0) return {};

  jobs::SetWeights set_weights = start_weights_child(config);
  check_system(initgroups(account.name.c_str(), account.group_id) == 0 && setgid(account.group_id) == 0 &&
                   setuid(account.user_id) == 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0,
               "become " + account.name);
  return set_weights;
}

}  // namespace sadvise::daemon
