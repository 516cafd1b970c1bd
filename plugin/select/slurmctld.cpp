#include "plugin/select/slurmctld.hpp"

#include <dlfcn.h>
#include <slurm/slurm_version.h>

#include <algorithm>
#include <memory>
#include <tuple>

namespace sadvise::selector {
namespace {

// Places in TestArguments, which are the same in every release.
constexpr std::size_t nodes_argument = 1;
constexpr std::size_t mode_argument = 5;
constexpr std::size_t preemption_candidates_argument = 6;
constexpr std::size_t preempted_jobs_argument = 7;
constexpr std::uint16_t mode_run_now = 0;

constexpr std::array wanted_variables{"SLURM_CLUSTER_NAME",
                                      "SLURM_JOB_ID",
                                      "SLURM_JOB_UID",
                                      "SLURM_JOB_NAME",
                                      "SLURM_JOB_ACCOUNT",
                                      "SLURM_JOB_PARTITION",
                                      "SLURM_JOB_CONSTRAINTS",
                                      "SLURM_JOB_CPUS_PER_NODE",
                                      "SLURM_JOB_RESTART_COUNT",
                                      "SLURM_ARRAY_JOB_ID",
                                      "SLURM_ARRAY_TASK_ID",
                                      "SLURM_HET_JOB_ID",
                                      "SPANK_SADVISE_TOKEN",
                                      "SPANK_SADVISE_WORDS",
                                      "SPANK_SADVISE_SCRIPT_OFF",
                                      "SPANK_SADVISE_OPTIONS",
                                      "SPANK_SADVISE_NODELIST"};

using Operation = int (*)(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);

struct Symbols {
  void (*info)(const char* format, ...);
  void (*xfree)(char** text);
  char** (*job_variables)(Word job, bool is_complete);
  void (*free_variables)(char** variables);
  char* (*node_names)(void* nodes, bool sorted);
  void* (*bit_copy)(void* bits);
  void (*bit_free)(void** bits);
  void (*bit_copybits)(void* to, void* from);
  std::int64_t (*bit_size)(void* bits);
  std::int32_t (*bit_set_count)(void* bits);
  int (*bit_test)(void* bits, std::int64_t index);
  void (*bit_clear)(void* bits, std::int64_t index);
  void** idle_nodes;
  void** powered_down_nodes;
  void** booting_nodes;
  void** completing_nodes;
};
Symbols slurm;

template <class Pointer>
bool find(Pointer& pointer, const char* name, void* scope = RTLD_DEFAULT) {
  pointer = reinterpret_cast<Pointer>(dlsym(scope, name));
  return pointer != nullptr;
}

bool find_functions() {
  return find(slurm.xfree, "slurm_xfree") && find(slurm.job_variables, "job_common_env_vars") &&
         find(slurm.free_variables, "slurm_env_array_free") &&
         find(slurm.node_names, "bitmap2node_name_sortable") && find(slurm.bit_copy, "slurm_bit_copy") &&
         find(slurm.bit_free, "slurm_bit_free") && find(slurm.bit_copybits, "slurm_bit_copybits") &&
         find(slurm.bit_size, "slurm_bit_size") && find(slurm.bit_set_count, "slurm_bit_set_count") &&
         find(slurm.bit_test, "slurm_bit_test") && find(slurm.bit_clear, "slurm_bit_clear") &&
         find(slurm.booting_nodes, "booting_node_bitmap") && find(slurm.completing_nodes, "cg_node_bitmap") &&
         // It was renamed in 24.05.
         (find(slurm.powered_down_nodes, "power_down_node_bitmap") ||
          find(slurm.powered_down_nodes, "power_node_bitmap"));
}

bool has_node(void* nodes, std::int64_t index) {
  return nodes != nullptr && index < slurm.bit_size(nodes) && slurm.bit_test(nodes, index) != 0;
}

char state_of(std::int64_t index, const NodeIndices& substitutes) {
  for (void** const nodes : {slurm.powered_down_nodes, slurm.booting_nodes, slurm.completing_nodes}) {
    if (has_node(*nodes, index)) return wire::not_ready;
  }
  if (is_idle(index)) return wire::idle;
  return substitutes.contains(index) ? wire::substitute : wire::in_use;
}

/// In the order of Slurm's table.
std::string hostlist_of(void* nodes) {
  const auto release = [](char* text) { slurm.xfree(&text); };
  const std::unique_ptr<char, decltype(release)> names(slurm.node_names(nodes, /*sorted=*/false), release);
  return names ? names.get() : "";
}

template <class Target>
Target* pointer_in(Word argument) {
  return reinterpret_cast<Target*>(argument);  // NOLINT(performance-no-int-to-ptr): it came as a pointer
}

}  // namespace

int real_job_test(const TestArguments& arguments) {
  static const auto real = reinterpret_cast<Operation>(dlsym(RTLD_NEXT, "select_p_job_test"));
  return std::apply(real, arguments);
}

int real_node_init(const TestArguments& arguments) {
  static const auto real = reinterpret_cast<Operation>(dlsym(RTLD_NEXT, "select_p_node_init"));
  return real != nullptr ? std::apply(real, arguments) : 0;
}

int real_job_begin(Word job) {
  static const auto real = reinterpret_cast<int (*)(Word)>(dlsym(RTLD_NEXT, "select_p_job_begin"));
  return real != nullptr ? real(job) : 0;
}

bool find_slurmctld() {
  if (!find(slurm.info, "slurm_info")) return false;
  const std::uint32_t* version = nullptr;
  constexpr unsigned micro_bits = 8;
  if (find(version, "plugin_version", RTLD_NEXT) &&
      *version >> micro_bits == SLURM_VERSION_NUMBER >> micro_bits &&
      find(slurm.idle_nodes, "idle_node_bitmap") && find_functions()) {
    return true;
  }
  log_line("the selector was built for another release of Slurm, and does nothing");
  return false;
}

bool is_idle(std::int64_t index) { return has_node(*slurm.idle_nodes, index); }

void log_line(const std::string& text) { slurm.info("sadvise: %s", text.c_str()); }

wire::JobVariables variables_of(Word job) {
  const std::unique_ptr<char*, void (*)(char**)> all(slurm.job_variables(job, /*is_complete=*/false),
                                                     slurm.free_variables);
  wire::JobVariables variables;
  for (char** entry = all.get(); entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string_view name = text.substr(0, text.find('='));
    if (name.size() < text.size() && std::ranges::count(wanted_variables, name) > 0)
      variables.values.emplace(name, text.substr(name.size() + 1));
  }
  return variables;
}

bool Selection::would_start_job(const TestArguments& arguments) {
  return static_cast<std::uint16_t>(arguments[mode_argument]) == mode_run_now;
}

Selection::Selection(const TestArguments& arguments)
    : arguments_(arguments), offer_(slurm.bit_copy(nodes())), status_(real_job_test(arguments)) {}

Selection::~Selection() { slurm.bit_free(&offer_); }

void* Selection::nodes() const { return pointer_in<void>(arguments_[nodes_argument]); }

bool Selection::can_be_moved() const {
  void* const* const preempted = pointer_in<void*>(arguments_[preempted_jobs_argument]);
  return status_ == 0 && (preempted == nullptr || *preempted == nullptr) && node_count() > 0;
}

std::size_t Selection::node_count() const { return slurm.bit_set_count(nodes()); }

std::string Selection::hostlist() const { return hostlist_of(nodes()); }

std::string Selection::selected() const {
  std::string letters;
  for (const std::int64_t index : indices_)
    letters += has_node(nodes(), index) ? wire::included : wire::left_out;
  return letters;
}

wire::Question Selection::describe(const NodeIndices& substitutes) {
  wire::Question question{variables_of(job()), hostlist_of(offer_)};
  for (std::int64_t index = 0, size = slurm.bit_size(offer_); index < size; ++index) {
    if (slurm.bit_test(offer_, index) == 0) continue;
    indices_.push_back(index);
    question.states += state_of(index, substitutes);
  }
  question.baseline = selected();
  return question;
}

std::optional<std::string> Selection::select_within(const std::string& proposal) {
  has_unwanted_result_ = true;
  slurm.bit_copybits(nodes(), offer_);
  for (std::size_t place = 0; place < indices_.size(); ++place) {
    if (proposal.at(place) != wire::included) slurm.bit_clear(nodes(), indices_[place]);
  }
  // Given candidates, Slurm would kill running jobs to make the job fit into the smaller offer.
  TestArguments narrowed = arguments_;
  narrowed[preemption_candidates_argument] = 0;
  status_ = real_job_test(narrowed);
  return can_be_moved() ? std::optional(selected()) : std::nullopt;
}

int Selection::finish() {
  if (!has_unwanted_result_) return status_;
  // Each call frees the job's resources of the call before, so the baseline must be selected anew.
  slurm.bit_copybits(nodes(), offer_);
  return real_job_test(arguments_);
}

}  // namespace sadvise::selector
