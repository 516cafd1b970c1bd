#include "advisor/slurm/accounting.hpp"

#include <slurm/slurmdb.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <utility>

#include "advisor/slurm/convert.hpp"
#include "advisor/system/accounts.hpp"

namespace sadvise::slurm {
namespace {

using namespace std::chrono_literals;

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

bool is_operator() {
  std::string name = user_name(getuid());
  const std::unique_ptr<std::remove_pointer_t<SlurmList>, decltype(&slurm_list_destroy)> names(
      slurm_list_create(nullptr), slurm_list_destroy);
  slurm_list_append(names.get(), name.data());
  const CachedRecords records = load_records({.flags = ASSOC_MGR_INFO_FLAG_USERS, .user_list = names.get()});
  return records && any_record<slurmdb_user_rec_t>(records->user_list, [](const slurmdb_user_rec_t& user) {
           return user.uid == getuid() && user.admin_level >= SLURMDB_ADMIN_OPERATOR;
         });
}

/// `limits` has a number for each of the records' resources.
bool has_node_limit(const assoc_mgr_info_msg_t& records, const std::uint64_t* limits) {
  const std::span names(records.tres_names, records.tres_cnt);
  const auto node = std::ranges::find(names, "node", text);
  return limits != nullptr && node != names.end() && limits[node - names.begin()] != INFINITE64;
}

bool may_a_qos_limit_nodes() {
  const CachedRecords records = load_records({.flags = ASSOC_MGR_INFO_FLAG_QOS});
  return !records || any_record<slurmdb_qos_rec_t>(records->qos_list, [&](const slurmdb_qos_rec_t& qos) {
    return has_node_limit(*records, qos.grp_tres_ctld) || has_node_limit(*records, qos.max_tres_pu_ctld) ||
           has_node_limit(*records, qos.max_tres_pa_ctld);
  });
}

bool may_an_association_limit_nodes() {
  const CachedRecords records = load_records({.flags = ASSOC_MGR_INFO_FLAG_ASSOC});
  return !records ||
         any_record<slurmdb_assoc_rec_t>(records->assoc_list, [&](const slurmdb_assoc_rec_t& association) {
           return has_node_limit(*records, association.grp_tres_ctld);
         });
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
  const Clock::time_point now = Clock::now();
  if (now >= level_due_at_) {
    constexpr unsigned of_use_to_us = PRIVATE_DATA_JOBS | PRIVATE_DATA_NODES | PRIVATE_DATA_PARTITIONS |
                                      PRIVATE_DATA_USAGE | PRIVATE_DATA_USERS;
    const bool sees_everything = (configuration.private_data & of_use_to_us) == 0 ||
                                 is_slurms_own_account(configuration) ||
                                 (has_slurmdbd(configuration) && is_operator());
    if (std::exchange(sees_everything_, sees_everything) != sees_everything) limits_due_at_ = {};
    level_due_at_ = now + 10s;
  }
  if (now < limits_due_at_) return;
  const bool are_associations_hidden =
      !sees_everything_ && (configuration.private_data & PRIVATE_DATA_USAGE) != 0;
  limits_node_counts_ =
      enforces_limits(configuration) &&
      (are_associations_hidden || may_a_qos_limit_nodes() || may_an_association_limit_nodes());
  // slurmctld sends every association, and starts no job meanwhile, so a large site is asked less often.
  constexpr int rest_per_reading_time = 1000;
  limits_due_at_ =
      now + std::clamp<Clock::duration>(rest_per_reading_time * (Clock::now() - now), 30s, 15min);
}

}  // namespace sadvise::slurm
