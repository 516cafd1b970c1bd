#include "plugin/mpi/order_check.hpp"

namespace sadvise::preload {
namespace {

/// Two orders round a sum of these numbers differently about every third time, and still one time in fifty
/// where they differ in a single place among thousands of ranks. So this many sums cannot all agree by
/// chance.
constexpr std::int64_t min_compared_sums = 1024;

/// Steele, Lea and Flood's SplitMix64.
std::uint64_t next_random(std::uint64_t& state) {
  std::uint64_t bits = state += 0x9e3779b97f4a7c15U;
  bits = (bits ^ bits >> 30U) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ bits >> 27U) * 0x94d049bb133111ebU;
  return bits ^ bits >> 31U;
}

/// Of either sign and of differing magnitudes, with all their digits in use.
template <class Real>
void fill_randomly(const Buffer<char>& buffer, std::uint64_t& state) {
  for (Real& value : std::span(reinterpret_cast<Real*>(buffer.begin()), buffer.size() / sizeof(Real))) {
    const auto bits = static_cast<std::int64_t>(next_random(state));
    value = static_cast<Real>(bits >> (bits & 3));
  }
}

CollectiveCall in_place_on(char* data, CollectiveCall call) {
  call.out.buffer = call.in.buffer = data;
  return call;
}

}  // namespace

bool can_check_order(const CollectiveCall& call) {
  return call.collective == Collective::allreduce && call.summand_bytes > 0 &&
         static_cast<std::uint64_t>(call.bytes) <= max_staged_bytes;
}

int calls_to_check_order(const CollectiveCall& call) {
  return static_cast<int>((min_compared_sums * call.summand_bytes + call.bytes - 1) / call.bytes);
}

OrderCheck::OrderCheck(Channel& channel, NodeLayout& layout, const CollectiveCall& call,
                       const CallCandidate& candidate)
    : channel_(channel),
      ours_(Buffer<char>::uninitialised(call.bytes)),
      theirs_(Buffer<char>::uninitialised(call.bytes)),
      call_(in_place_on(ours_.begin(), call)),
      replacement_(channel, layout, call_, candidate, DeviceCheck::none, /*keeps_nans=*/false) {}

bool OrderCheck::gives_same_bits() {
  std::uint64_t seed = channel_.own_rank;
  std::uint64_t state = next_random(seed);
  bool is_same = true;
  for (int repeat = 0; repeat < calls_to_check_order(call_); ++repeat) {
    (call_.summand_bytes == sizeof(float) ? fill_randomly<float> : fill_randomly<double>)(ours_, state);
    const int failure =
        channel_.mpi.allreduce(ours_.begin(), theirs_.begin(), static_cast<int>(call_.in.count),
                               call_.in.type, call_.operation, call_.comm);
    replacement_.run();
    if (failure != 0 || channel_.failure != 0 || !std::ranges::equal(ours_, theirs_)) is_same = false;
  }
  return is_same;
}

}  // namespace sadvise::preload
