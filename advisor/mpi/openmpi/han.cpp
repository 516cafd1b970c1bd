// After ompi/mca/coll/han and libnbc of 5.0.10. Inside a node `han` calls `tuned`. A leader works on one
// layer's segment while the other layer's travels, but with one core for both, so the layers' times are
// added.

#include <bit>
#include <cmath>

#include "advisor/mpi/openmpi/parts.hpp"
#include "models/schedules/algorithms.hpp"

namespace sadvise::openmpi {
namespace {

constexpr double han_segment_bytes = 65536;

Schedule repeated(Schedule schedule, double times) {
  for (Phase& phase : schedule) phase.repeats *= times;
  return schedule;
}

/// Bcast, reduce and allreduce go segment by segment, and cross the network by libnbc's nonblocking calls.
class Segments {
 public:
  Segments(const Call& call, Rank nodes)
      : count_(std::max(1.0, std::ceil(call.bytes / han_segment_bytes))),
        in_node_{(call.ranks + nodes - 1) / nodes, call.bytes / count_, 0, call.element_bytes},
        among_leaders_{nodes, in_node_.bytes, 0, call.element_bytes} {}

  Schedule reduce() const {
    const bool scatters =
        among_leaders_.ranks > 2 && among_leaders_.elements() >= std::bit_floor(among_leaders_.ranks);
    return repeated(
        within(Scope::each_node, default_schedule(Collective::reduce, in_node_)) +
            within(Scope::leaders, (scatters ? reduce::rabenseifner : reduce::binomial)(among_leaders_)),
        count_);
  }

  /// A broadcast's first segment goes by a blocking call, which `tuned` serves.
  Schedule bcast() const { return spread(default_schedule(Collective::bcast, among_leaders_)); }
  Schedule allreduce() const { return reduce() + spread(nonblocking_bcast()); }

 private:
  Schedule nonblocking_bcast() const {
    return (among_leaders_.ranks <= 4 ? bcast::linear : bcast::binomial)(among_leaders_);
  }

  Schedule spread(const Schedule& first_segment) const {
    Schedule others = repeated(nonblocking_bcast(), count_ - 1);
    others.front().sequencing = Sequencing::stream;
    return within(Scope::leaders, first_segment + others) +
           within(Scope::each_node, repeated(default_schedule(Collective::bcast, in_node_), count_));
  }

  double count_;
  Call in_node_;
  Call among_leaders_;
};

Schedule han_schedule(Collective collective, const Call& call, Rank nodes) {
  const auto in_nodes = [&](Collective part, double bytes) {
    return within(Scope::each_node, default_schedule(part, {(call.ranks + nodes - 1) / nodes, bytes}));
  };
  const auto among_leaders = [&] {
    return within(Scope::leaders, default_schedule(collective, {nodes, call.bytes}));
  };
  switch (collective) {
    case Collective::bcast:
      return Segments(call, nodes).bcast();
    case Collective::reduce:
      return Segments(call, nodes).reduce();
    case Collective::allreduce:
      return Segments(call, nodes).allreduce();
    case Collective::allgather:
      return in_nodes(Collective::gather, call.bytes / nodes) + among_leaders() +
             in_nodes(Collective::bcast, call.bytes);
    case Collective::gather:
      return in_nodes(collective, call.bytes / nodes) + among_leaders();
    case Collective::scatter:
      return among_leaders() + in_nodes(collective, call.bytes / nodes);
    default:
      return in_nodes(collective, 0) + among_leaders() + in_nodes(collective, 0);
  }
}

}  // namespace

Run han_run(Collective collective, const Call& call, Rank nodes) {
  static const auto han = named_for_each_collective("han");
  return {&han.at(static_cast<std::size_t>(collective)), han_schedule(collective, call, nodes)};
}

}  // namespace sadvise::openmpi
