#include "advisor/mpi/preload_algorithms.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <deque>

#include "advisor/mpi/call_table_file.hpp"
#include "models/schedules/algorithms.hpp"
#include "models/schedules/regimes.hpp"

namespace sadvise {
namespace {

using ScheduleOf = Schedule (*)(const Call&);

/// Some programs pass another count on a small broadcast's root, and survive only while all ranks take one
/// path.
constexpr std::uint64_t min_replaced_bcast_bytes = 16U << 10U;
/// A smaller message has only a few segments, which a library sends eagerly and all at once. They then share
/// the sender's link, and no longer arrive in rounds.
constexpr std::uint64_t min_round_optimal_bytes = 256U << 10U;

Schedule scatter_then_allgather(const Call& call) {
  return std::has_single_bit(call.ranks) ? bcast::scatter_bytes_allgather(call)
                                         : scatter::binomial(call) + allgather::bruck(call);
}

Schedule binomial_up_and_down(const Call& call) {
  return reduce::binomial(call) + bcast::serial_binomial(call);
}

/// A step's segments are under way together, so only one of them waits out the latency.
///
/// A message above the eager limit waits for its receiver's go-ahead, which in a ring queues behind half of
/// the receiver's own eager part, on average. No schedule shows such waits, so the segments that spare them
/// are priced as that much smaller.
Schedule ring_in_segments(const Call& call) {
  Schedule schedule = allgather::ring(call);
  if (call.segment_bytes == 0 || call.segment_bytes >= call.block_bytes()) return schedule;
  const double segments = std::ceil(call.block_bytes() / call.segment_bytes);
  schedule.front().bytes /= segments;
  constexpr double eager_limit = regimes::serial_above_bytes;
  if (call.block_bytes() > eager_limit && call.segment_bytes <= eager_limit)
    schedule.front().bytes *= call.block_bytes() / (call.block_bytes() + eager_limit / 2);
  Phase others = schedule.front();
  others.repeats *= segments - 1;
  others.sequencing = Sequencing::stream;
  return schedule + Schedule{others};
}

struct MethodModel {
  Collective collective;
  Method method;
  ScheduleOf schedule;
  /// A library's form of it that differs only in corners, such as a fallback for few elements.
  ScheduleOf variant = nullptr;
};

constexpr auto method_models = std::to_array<MethodModel>({
    {Collective::bcast, Method::linear, bcast::linear},
    {Collective::bcast, Method::pipeline, bcast::pipeline},
    {Collective::bcast, Method::binary_tree, bcast::binary_tree},
    {Collective::bcast, Method::binomial, bcast::serial_binomial},
    {Collective::bcast, Method::knomial, bcast::knomial},
    {Collective::bcast, Method::round_optimal, bcast::round_optimal},
    {Collective::bcast, Method::scatter_allgather, scatter_then_allgather, bcast::scatter_allgather},
    {Collective::bcast, Method::scatter_allgather_ring, bcast::scatter_bytes_ring, bcast::scatter_ring},
    {Collective::reduce, Method::linear, reduce::linear},
    {Collective::reduce, Method::pipeline, reduce::pipeline},
    {Collective::reduce, Method::binary_tree, reduce::binary},
    {Collective::reduce, Method::binomial, reduce::binomial},
    {Collective::reduce, Method::rabenseifner, reduce::rabenseifner, reduce::reduce_scatter_gather},
    {Collective::allreduce, Method::binomial, binomial_up_and_down},
    {Collective::allreduce, Method::recursive_doubling, allreduce::recursive_doubling},
    {Collective::allreduce, Method::rabenseifner, allreduce::rabenseifner,
     allreduce::reduce_scatter_allgather},
    {Collective::allreduce, Method::ring, allreduce::segmented_ring, allreduce::ring},
    {Collective::allgather, Method::bruck, allgather::bruck},
    {Collective::allgather, Method::recursive_doubling, allgather::recursive_doubling},
    {Collective::allgather, Method::ring, ring_in_segments, allgather::ring},
    {Collective::allgather, Method::neighbor, allgather::neighbor},
    {Collective::alltoall, Method::linear, alltoall::linear},
    {Collective::alltoall, Method::pairwise, alltoall::pairwise},
    {Collective::alltoall, Method::bruck, alltoall::bruck},
    {Collective::reduce_scatter, Method::recursive_halving, reduce_scatter::recursive_halving},
    {Collective::reduce_scatter, Method::ring, reduce_scatter::ring},
    {Collective::reduce_scatter, Method::pairwise, reduce_scatter::pairwise},
    {Collective::gather, Method::linear, gather::linear},
    {Collective::gather, Method::linear_sync, gather::linear_sync},
    {Collective::gather, Method::binomial, gather::binomial},
    {Collective::scatter, Method::linear, scatter::linear},
    {Collective::scatter, Method::linear_nb, scatter::linear_nonblocking},
    {Collective::scatter, Method::binomial, scatter::binomial},
});
static_assert(method_models.size() == own_schedules.size());

PreloadAlgorithm algorithm_of(const MethodModel& model, const OwnSchedule& own, bool by_node) {
  static std::deque<std::string> names;
  const std::string& name = names.emplace_back(own_timing_prefix + candidate_name({model.method, by_node}));
  Bounds bytes{model.collective == Collective::bcast ? min_replaced_bcast_bytes : 1,
               std::min(own.max_bytes, max_advised_bytes - 1)};
  if (model.method == Method::round_optimal) bytes = {min_round_optimal_bytes};
  std::array namesakes{model.schedule, model.variant};
  if (model.schedule == scatter_then_allgather) namesakes.front() = bcast::scatter_bytes_allgather;
  return {{model.collective, name, model.schedule, 0, own.segments}, model.method, by_node, bytes, namesakes};
}

std::string_view short_name_of(const PreloadAlgorithm& algorithm) {
  if (algorithm.method == Method::round_optimal) return name_of(algorithm.method);
  return algorithm.name.substr(std::string_view(own_timing_prefix).size());
}

}  // namespace

const Algorithm* PreloadAlgorithm::namesake_in(const MpiLibrary& library) const {
  for (const Algorithm& algorithm : library.algorithms()) {
    if (algorithm.collective == collective && algorithm.schedule != nullptr &&
        std::ranges::count(namesakes, algorithm.schedule) > 0)
      return &algorithm;
  }
  return nullptr;
}

std::string_view PreloadAlgorithm::name_beside(const MpiLibrary& library) const {
  if (const Algorithm* const namesake = namesake_in(library); namesake != nullptr && !by_node)
    return namesake->name;
  return library.find_algorithm(collective, short_name_of(*this)) == nullptr ? short_name_of(*this) : name;
}

std::span<const PreloadAlgorithm> preload_algorithms() {
  static const std::vector<PreloadAlgorithm> all = [] {
    std::vector<PreloadAlgorithm> list;
    for (const MethodModel& model : method_models) {
      const OwnSchedule* const own = find_own_schedule(model.collective, model.method);
      if (own == nullptr) continue;
      // The round-optimal broadcast always goes by node, since it arranges the nodes by their switches.
      if (model.method != Method::round_optimal) list.push_back(algorithm_of(model, *own, false));
      if (own->runs_by_node) list.push_back(algorithm_of(model, *own, true));
    }
    return list;
  }();
  return all;
}

const PreloadAlgorithm* find_preload_algorithm(Collective collective, std::string_view name) {
  for (const PreloadAlgorithm& algorithm : preload_algorithms()) {
    if (algorithm.collective == collective && (algorithm.name == name || short_name_of(algorithm) == name))
      return &algorithm;
  }
  return nullptr;
}

const Algorithm& parse_any_algorithm(const MpiLibrary& library, Collective collective,
                                     std::string_view name) {
  if (const Algorithm* const found = library.find_algorithm(collective, name)) return *found;
  if (const Algorithm* const found = find_preload_algorithm(collective, name)) return *found;
  std::vector<std::string_view> known{default_algorithm};
  for (const Algorithm& algorithm : library.algorithms()) {
    if (algorithm.collective == collective) known.push_back(algorithm.name);
  }
  for (const PreloadAlgorithm& algorithm : preload_algorithms()) {
    if (algorithm.collective == collective && std::ranges::count(known, algorithm.name_beside(library)) == 0)
      known.push_back(algorithm.name_beside(library));
  }
  throw Error(fmt::format("{} has no {} algorithm '{}', only {}", library.name(), name_of(collective), name,
                          fmt::join(known, ", ")));
}

}  // namespace sadvise
