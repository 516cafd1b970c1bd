#include "advisor/daemon/privileges.hpp"

#include <fmt/core.h>
#include <grp.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <memory>

#include "advisor/system/accounts.hpp"
#include "advisor/system/child.hpp"
#include "advisor/weights/journal.hpp"

namespace sadvise::daemon {
namespace {

/// A folder that exists is the admin's, and stays as it is.
void make_folder(const std::filesystem::path& path, const Account& owner, mode_t mode) {
  if (!std::filesystem::create_directories(path)) return;
  check_system(chmod(path.c_str(), mode) == 0 &&
                   (geteuid() != 0 || chown(path.c_str(), owner.user_id, owner.group_id) == 0),
               fmt::format("give {} to {}", path.string(), owner.name));
}

service::SetWeights start_weights_child(const Config& config) {
  auto child = std::make_shared<Child>(
      std::vector<std::string>{installed_path("libexec/sadvise/sadvise-weights"), config.database});
  return [child](WeightSet set, const std::vector<WeightChange>& changes) {
    std::optional<std::string> answer;
    try {
      child->channel().write_all(fmt::format("{} {}\n", name_of(set), write_changes(changes)),
                                 "give an order");
      answer = child->channel().read_line();
    } catch (const Error&) {
      throw service::ChildEnded();
    }
    if (!answer) throw service::ChildEnded();
    if (*answer != "ok") throw Error(*answer, Fault::unavailable);
  };
}

}  // namespace

service::SetWeights start_child_and_drop_privileges(const Config& config) {
  const Account account = find_account(config.user);
  if (geteuid() != 0 && geteuid() != account.user_id) {
    throw Error(fmt::format("cannot run as {}: the configuration's `user` is {}", user_name(geteuid()),
                            account.name));
  }
  umask(022);
  make_folder(config.database.parent_path(), account, 0750);
  if (config.hints_directory) make_folder(*config.hints_directory, account, 0755);
  umask(027);
  if (geteuid() != 0) return {};

  service::SetWeights set_weights = start_weights_child(config);
  check_system(initgroups(account.name.c_str(), account.group_id) == 0 && setgid(account.group_id) == 0 &&
                   setuid(account.user_id) == 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0,
               "become " + account.name);
  return set_weights;
}

}  // namespace sadvise::daemon
