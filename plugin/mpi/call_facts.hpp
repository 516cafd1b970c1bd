#pragma once

#include <algorithm>

#include "plugin/mpi/call.hpp"

// What a call's arguments mean. Every call passes through here, so the usual path is inlined.

namespace sadvise::preload {

/// What the profile notes of a call's arguments.
struct CallOddities {
  bool has_derived_type = false;
  bool does_not_commute = false;
};

struct TypeInfo {
  Handle type = 0;
  std::int64_t bytes = 0;
  bool is_plain = false;
  Number number = Number::none;
};

TypeInfo query_type(const Mpi& mpi, Handle type);

/// Querying a type costs more than all the rest of our work on a call. A predefined type is never freed, so
/// the answers for those are cached.
[[gnu::always_inline]] inline TypeInfo type_info_of(const Mpi& mpi, Handle type) {
  [[gnu::tls_model("initial-exec")]] static constinit thread_local std::array<TypeInfo, 16> plain_types;
  type &= mpi.handle_mask;
  TypeInfo& cached = plain_types[(type * 0x9e3779b97f4a7c15U) >> 60U];
  if (cached.type == type) return cached;
  const TypeInfo info = query_type(mpi, type);
  if (info.is_plain) cached = info;
  return info;
}

/// Returns whether the operation commutes.
[[gnu::always_inline]] inline bool work_out_operands(const Mpi& mpi, CollectiveCall& call,
                                                     const TypeInfo& type) {
  const Handle operation = call.operation & mpi.handle_mask;
  const auto is_among = [&](const auto& operations) { return std::ranges::count(operations, operation) > 0; };
  const bool is_sum = operation == mpi.sum;
  const bool is_arithmetic = is_sum || operation == mpi.maximum || is_among(mpi.minimum_and_product);
  if (!is_arithmetic && !is_among(mpi.bitwise_operations)) {
    int commutes = 1;
    if (!mpi.is_unset(operation, mpi.no_operation)) mpi.op_commutative(operation, &commutes);
    return commutes != 0;
  }
  call.element_bytes = static_cast<std::uint8_t>(type.bytes);
  if (type.number == Number::integer) {
    call.operands = Operands::integers;
  } else if ((type.number == Number::real && is_arithmetic) || (type.number == Number::complex && is_sum)) {
    call.operands = Operands::floats;
    if (is_sum)
      call.summand_bytes = type.number == Number::complex ? call.element_bytes / 2 : call.element_bytes;
  }
  return true;
}

/// Of all ranks together. 0 if one is negative.
inline std::int64_t scattered_count(const CollectiveCall& call, int size) {
  if (call.counts == nullptr && call.large_counts == nullptr) return call.in.count * size;
  std::int64_t count = 0;
  for (int rank = 0; rank < size; ++rank) {
    if (call.count_for(rank) < 0) return 0;
    count += call.count_for(rank);
  }
  return count;
}

[[gnu::always_inline]] inline CallOddities work_out_reduction(const Mpi& mpi, CollectiveCall& call,
                                                              int size) {
  const std::int64_t count =
      call.collective == Collective::reduce_scatter ? scattered_count(call, size) : call.in.count;
  if (count <= 0) return {};
  const TypeInfo type = type_info_of(mpi, call.in.type);
  call.bytes = count * type.bytes;
  if (call.bytes == 0) return {};
  return {!type.is_plain, !work_out_operands(mpi, call, type)};
}

/// The size is taken from the rank's own block where it names one, which every rank but a root in place does.
[[gnu::always_inline]] inline CallOddities work_out_transfer(const Mpi& mpi, CollectiveCall& call, int rank,
                                                             int size) {
  const bool is_bcast = call.collective == Collective::bcast;
  const bool is_scatter = call.collective == Collective::scatter;
  const Region& own = is_scatter || is_bcast ? call.in : call.out;
  const Region& whole = is_scatter ? call.out : call.in;
  const bool has_whole =
      !is_bcast && (rank == call.root || !(is_scatter || call.collective == Collective::gather));
  const bool is_in_place = has_whole && mpi.is_in_place(own.buffer);
  const Region& counted = is_in_place ? whole : own;
  if (counted.count <= 0) return {};
  const TypeInfo type = type_info_of(mpi, counted.type);
  call.bytes = counted.count * type.bytes * (is_bcast ? 1 : size);
  if (call.bytes == 0) return {};
  call.operands = Operands::data;
  // A rule of Open MPI's reads a scatter's send type on every rank. It is only compared, since it may be
  // unset.
  return {!type.is_plain || ((has_whole || is_scatter) && !mpi.is(whole.type, type.type))};
}

/// Fills in the part of `call` that follows from its arguments, on a communicator of `size` ranks. It reads
/// only those that count on this rank.
[[gnu::always_inline]] inline CallOddities work_out(const Mpi& mpi, CollectiveCall& call, int rank,
                                                    int size) {
  if (call.collective == Collective::barrier || call.root < 0 || call.root >= size) return {};
  const bool is_reduction = call.collective == Collective::allreduce ||
                            call.collective == Collective::reduce ||
                            call.collective == Collective::reduce_scatter;
  return is_reduction ? work_out_reduction(mpi, call, size) : work_out_transfer(mpi, call, rank, size);
}

/// The bytes in `count` elements. With a count of 0, the type is not looked at.
inline std::int64_t cached_bytes_of(const Mpi& mpi, std::int64_t count, Handle type) {
  return count > 0 ? count * type_info_of(mpi, type).bytes : 0;
}

}  // namespace sadvise::preload
