// MPICH with the device ch4.

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cctype>

#include "advisor/formats/text/text.hpp"
#include "advisor/mpi/mpich_derivative.hpp"
#include "models/schedules/algorithms.hpp"

namespace sadvise {
namespace {

// The values of MPIR_CVAR_<COLLECTIVE>_INTRA_ALGORITHM. Any other value aborts MPI_Init.
std::vector<Algorithm> algorithms_of_4_0() {
  return {
      {Collective::bcast, "binomial", bcast::serial_binomial},
      {Collective::bcast, "scatter_recursive_doubling_allgather", bcast::scatter_bytes_allgather},
      {Collective::bcast, "scatter_ring_allgather", bcast::scatter_bytes_ring},
      {Collective::bcast, "smp"},
      {Collective::reduce, "binomial", reduce::binomial},
      {Collective::reduce, "reduce_scatter_gather", reduce::reduce_scatter_gather},
      {Collective::reduce, "smp"},
      {Collective::allreduce, "recursive_doubling", allreduce::recursive_doubling},
      {Collective::allreduce, "reduce_scatter_allgather", allreduce::reduce_scatter_allgather},
      {Collective::allreduce, "smp"},
      {Collective::allgather, "brucks", allgather::bruck},
      {Collective::allgather, "recursive_doubling", allgather::recursive_doubling},
      {Collective::allgather, "ring", allgather::ring},
      {Collective::alltoall, "brucks", alltoall::bruck},
      {Collective::alltoall, "pairwise", alltoall::pairwise},
      {Collective::alltoall, "scattered", alltoall::linear},
      {Collective::alltoall, "pairwise_sendrecv_replace"},
      {Collective::reduce_scatter, "pairwise", reduce_scatter::pairwise},
      {Collective::reduce_scatter, "recursive_halving", reduce_scatter::recursive_halving},
      {Collective::reduce_scatter, "recursive_doubling"},
      {Collective::reduce_scatter, "noncommutative"},
      {Collective::gather, "binomial", gather::binomial},
      {Collective::scatter, "binomial", scatter::binomial},
      {Collective::barrier, "smp"},
      {Collective::barrier, "dissemination", barrier::bruck},
  };
}

/// `release` counts as in 41 for 4.1.
std::vector<Algorithm> algorithms_of(int release) {
  std::vector<Algorithm> all = algorithms_of_4_0();
  if (release >= 41) {
    all.back().name = "k_dissemination";
    all.insert(all.end(), {{Collective::bcast, "tree"},
                           {Collective::bcast, "pipelined_tree"},
                           {Collective::allreduce, "ring", allreduce::ring},
                           {Collective::allreduce, "tree"},
                           {Collective::allreduce, "recexch"},
                           {Collective::allreduce, "k_reduce_scatter_allgather"},
                           {Collective::allgather, "k_brucks"},
                           {Collective::alltoall, "k_brucks"},
                           {Collective::barrier, "recexch"}});
  }
  if (release >= 42)
    all.insert(all.end(),
               {{Collective::allgather, "recexch_doubling"}, {Collective::allgather, "recexch_halving"}});
  if (release >= 43) all.push_back({Collective::allreduce, "recursive_multiplying"});
  return all;
}

// The thresholds of maint/tuning/coll/mpir/generic.json and ch4/generic.json, on which 4.0 to 5.0 agree.

std::string_view bcast_choice(const Call& call) {
  if (call.ranks < 8 || call.bytes <= 12288) return "binomial";
  if (std::has_single_bit(call.ranks) && call.bytes <= 524288) return "scatter_recursive_doubling_allgather";
  return "scatter_ring_allgather";
}

std::string_view allgather_choice(const Call& call) {
  if (std::has_single_bit(call.ranks)) return call.bytes < 524288 ? "recursive_doubling" : "ring";
  return call.bytes < 81920 ? "brucks" : "ring";
}

std::string_view alltoall_choice(const Call& call) {
  if (call.ranks >= 8 && call.block_bytes() <= 256) return "brucks";
  return call.block_bytes() <= 32768 ? "scattered" : "pairwise";
}

std::string_view name_of_choice(int release, Collective collective, const Call& call) {
  const bool few_elements = call.elements() < std::bit_floor(call.ranks);
  switch (collective) {
    case Collective::bcast:
      return bcast_choice(call);
    case Collective::reduce:
      return call.bytes <= 2048 || few_elements ? "binomial" : "reduce_scatter_gather";
    case Collective::allreduce:
      return call.bytes <= 8 || few_elements ? "recursive_doubling" : "reduce_scatter_allgather";
    case Collective::allgather:
      return allgather_choice(call);
    case Collective::alltoall:
      return alltoall_choice(call);
    case Collective::reduce_scatter:
      return call.bytes < 524288 ? "recursive_halving" : "pairwise";
    case Collective::barrier:
      return release == 40 ? "dissemination" : "k_dissemination";
    default:
      return "binomial";
  }
}

std::string mpich_variable(Collective collective) {
  std::string name(name_of(collective));
  std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::toupper(letter); });
  return fmt::format("MPIR_CVAR_{}_INTRA_ALGORITHM", name);
}

class Mpich final : public MpiLibrary {
 public:
  /// MPICH and all that derive from it have one soname, so a release shows only in the file's minor number.
  Mpich(int release, int file_minor)
      : MpiLibrary(
            fmt::format("mpich-{}.{}", release / 10, release % 10),
            {{fmt::format("libmpi.so.12.{}.", file_minor), fmt::format("libmpich.so.12.{}.", file_minor)}}),
        release_(release),
        algorithms_(algorithms_of(release)) {}

  std::string_view family() const override { return "MPICH"; }

  std::pair<std::string, std::string> version_command() const override {
    return {"mpichversion", "MPICH Version:"};
  }

  // It reads each of its variables under all three prefixes.
  bool is_tuning_variable(std::string_view name, std::string_view value) const override {
    return (name.starts_with("MPIR_CVAR_") || name.starts_with("MPIR_PARAM_") ||
            name.starts_with("MPICH_")) &&
           is_mpich_tuning(name, value);
  }

  std::vector<std::filesystem::path> settings_files(const MpiInstallation& installation) const override {
    return {std::filesystem::path(installation.variable("HOME")) / ".mpich.conf", "/etc/mpich.conf"};
  }

  std::span<const Algorithm> algorithms() const override { return algorithms_; }

  MpiVariables hint_variables(std::span<const Hint> hints, const std::string& /*rules_path*/) const override {
    MpiVariables variables;
    for (const Hint& hint : hints) variables[mpich_variable(hint.collective)] = hint.rules.front().algorithm;
    return variables;
  }

 private:
  Run default_run(Collective collective, const Call& call) const override {
    const Algorithm& algorithm = parse_algorithm(collective, name_of_choice(release_, collective, call));
    return {&algorithm, algorithm.schedule(call)};
  }

  bool works_in_layers(Collective collective, const Call& call, Rank /*nodes*/,
                       bool /*is_hinted*/) const override {
    if (collective != Collective::bcast) return !has_blocks(collective);
    return call.ranks < 8 || call.bytes < (std::has_single_bit(call.ranks) ? 524288 : 12288);
  }

  // MPICH falls back by itself where a forced algorithm does not apply.
  bool is_safe(const Algorithm& algorithm, Level level) const override {
    // A variable holds for every size and communicator, and so slows some programs' calls.
    if (level == Level::exact) return false;
    // 4.0 keeps the scatter's sizes in an int, and aborts a broadcast of a few GiB. 4.1 mends that.
    return release_ > 40 || !algorithm.name.starts_with("scatter_");
  }

  int release_;
  std::vector<Algorithm> algorithms_;
};

}  // namespace

bool is_mpich_tuning(std::string_view name, std::string_view value) {
  const std::string lower = lower_case(name);
  // Sites often switch a vendor's collectives off, which leaves the library's own in charge.
  if (contains(lower, "_enable_hcoll") || contains(lower, "_enable_sharp") || contains(lower, "_mcast"))
    return !is_switched_off(value);
  return contains(lower, "_coll") || std::ranges::any_of(all_collectives, [&](Collective collective) {
           return contains(lower, name_of(collective));
         });
}

bool is_switched_off(std::string_view value) {
  return is_one_of(lower_case(value), {"", "0", "no", "off", "false", "disable", "none"});
}

MpiReleases mpich_releases() {
  return {std::make_shared<Mpich>(40, 2), std::make_shared<Mpich>(41, 3), std::make_shared<Mpich>(42, 4),
          std::make_shared<Mpich>(43, 5), std::make_shared<Mpich>(50, 6)};
}

}  // namespace sadvise
