#include "advisor/slurm/accounting.hpp"

#include <slurm/slurmdb.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "advisor/slurm/convert.hpp"
#include "advisor/system/accounts.hpp"
#include "advisor/system/child.hpp"

namespace sadvise::slurm {
namespace {

using namespace std::chrono_literals;

constexpr unsigned hides_associations = PRIVATE_DATA_USAGE | PRIVATE_DATA_USERS;

using SlurmList = decltype(assoc_mgr_info_msg_t::user_list);
using CachedRecords = std::unique_ptr<assoc_mgr_info_msg_t, decltype(&slurm_free_assoc_mgr_info_msg)>;

/// Null if slurmctld does not give them.
CachedRecords load_records(assoc_mgr_info_request_msg_t request) {
  assoc_mgr_info_msg_t* loaded = nullptr;
  const bool has_loaded = slurm_load_assoc_mgr_info(&request, &loaded) == SLURM_SUCCESS;
  return {has_loaded ? loaded : nullptr, slurm_free_assoc_mgr_info_msg};
}

template <class Record, class Condition>
bool any_record(SlurmList list, Condition condition) {
  if (list == nullptr) return false;
  auto* const iterator = slurm_list_iterator_create(list);
  const Record* record = nullptr;
  do {
    record = static_cast<const Record*>(slurm_list_next(iterator));
  } while (record != nullptr && !condition(*record));
  slurm_list_iterator_destroy(iterator);
  return record != nullptr;
}

/// Nothing if slurmctld does not tell, as under PrivateData=users for an account that slurmdbd lacks.
std::optional<bool> is_operator() {
  std::string name = user_name(getuid());
  const std::unique_ptr<std::remove_pointer_t<SlurmList>, decltype(&slurm_list_destroy)> names(
      slurm_list_create(nullptr), slurm_list_destroy);
  slurm_list_append(names.get(), name.data());
  const CachedRecords records = load_records({.flags = ASSOC_MGR_INFO_FLAG_USERS, .user_list = names.get()});
  if (!records) return std::nullopt;
  return any_record<slurmdb_user_rec_t>(records->user_list, [](const slurmdb_user_rec_t& user) {
    return user.uid == getuid() && user.admin_level >= SLURMDB_ADMIN_OPERATOR;
  });
}

/// slurmctld has these too, but walks its list of them without the lock under which it replaces that list.
NodeLimits node_limits_of_qos() {
  constexpr const char* script =
      R"(exec "$0" --noheader --parsable2 show qos format=GrpTRES,MaxTRESPerUser,MaxTRESPerAccount 2>/dev/null)";
  const auto shown = run_with_timeout({"/bin/sh", "-c", script, SADVISE_SACCTMGR}, 2s);
  if (!shown || !shown->succeeded) return NodeLimits::unknown;
  const auto counts_nodes = [](const std::string& line) { return line.find("node=") != std::string::npos; };
  return std::ranges::any_of(shown->lines, counts_nodes) ? NodeLimits::some : NodeLimits::none;
}

NodeLimits node_limits_of_associations() {
  const CachedRecords records = load_records({.flags = ASSOC_MGR_INFO_FLAG_ASSOC});
  if (!records) return NodeLimits::unknown;
  const std::span resources(records->tres_names, records->tres_cnt);
  const auto node = std::ranges::find(resources, "node", text);
  const auto counts_nodes = [&](const slurmdb_assoc_rec_t& association) {
    const std::uint64_t* const limits = association.grp_tres_ctld;
    return limits != nullptr && node != resources.end() && limits[node - resources.begin()] != INFINITE64;
  };
  return any_record<slurmdb_assoc_rec_t>(records->assoc_list, counts_nodes) ? NodeLimits::some
                                                                            : NodeLimits::none;
}

bool enforces_limits(const slurm_conf_t& configuration) {
  // AccountingStorageEnforce=limits. slurm.h has no name for this bit.
  constexpr unsigned limits = 0x2;
  return has_slurmdbd(configuration) && (configuration.accounting_storage_enforce & limits) != 0;
}

}  // namespace

bool is_slurms_own_account(const slurm_conf_t& configuration) {
  return getuid() == 0 || getuid() == configuration.slurm_user_id;
}

void Accounting::refresh(const slurm_conf_t& configuration) {
  if (Clock::now() >= level_due_at_) refresh_level(configuration);
  if (Clock::now() >= limits_due_at_) refresh_limits(configuration);
}

void Accounting::see(const job_info_msg_t& jobs) {
  const auto waits_on_node_limit = [](const slurm_job_info_t& job) {
    constexpr std::array reasons{WAIT_ASSOC_GRP_NODE, WAIT_QOS_GRP_NODE, WAIT_QOS_MAX_NODE_PER_USER,
                                 WAIT_QOS_MAX_NODE_PER_ACCT};
    return std::ranges::count(reasons, job.state_reason) > 0;
  };
  if (node_limits_ == NodeLimits::none &&
      std::ranges::any_of(std::span(jobs.job_array, jobs.record_count), waits_on_node_limit))
    node_limits_ = NodeLimits::some;
}

void Accounting::refresh_level(const slurm_conf_t& configuration) {
  constexpr unsigned of_use_to_us =
      PRIVATE_DATA_JOBS | PRIVATE_DATA_NODES | PRIVATE_DATA_PARTITIONS | hides_associations;
  std::optional<bool> sees =
      (configuration.private_data & of_use_to_us) == 0 || is_slurms_own_account(configuration);
  if (!*sees && has_slurmdbd(configuration)) sees = is_operator();
  if (std::exchange(sees_everything_, sees.value_or(false)) != sees.value_or(false)) limits_due_at_ = {};
  // Before Slurm 24.05, libslurm logs two errors for each question that is not answered. The first five
  // minutes are for an admin who is just creating the account.
  constexpr int prompt_attempts = 30;
  unanswered_questions_ = sees ? 0 : unanswered_questions_ + 1;
  level_due_at_ = Clock::now() + (unanswered_questions_ < prompt_attempts ? 10s : 10min);
}

void Accounting::refresh_limits(const slurm_conf_t& configuration) {
  Clock::duration controllers_time{};
  if (!enforces_limits(configuration)) {
    node_limits_ = NodeLimits::none;
  } else if (!sees_everything_ && (configuration.private_data & hides_associations) != 0) {
    node_limits_ = NodeLimits::unknown;
  } else if (node_limits_ = node_limits_of_qos(); node_limits_ == NodeLimits::none) {
    const Clock::time_point begun_at = Clock::now();
    node_limits_ = node_limits_of_associations();
    controllers_time = Clock::now() - begun_at;
  }
  // slurmctld sends every association, and starts no job meanwhile, so a large site is asked less often. Only
  // a new limit is urgent.
  constexpr int rest_per_reading_time = 1000;
  const Clock::duration least = node_limits_ == NodeLimits::none ? 30s : 5min;
  limits_due_at_ =
      Clock::now() + std::clamp<Clock::duration>(rest_per_reading_time * controllers_time, least, 15min);
}

}  // namespace sadvise::slurm
