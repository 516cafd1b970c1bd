#include "plugin/mpi/call_facts.hpp"

namespace sadvise::preload {
namespace {

Number number_of(const Mpi& mpi, Handle type, std::int64_t bytes) {
  const auto* const known = std::ranges::find(mpi.number_types, type, &NumberType::type);
  if (known == mpi.number_types.end()) return Number::none;
  // Fortran's sizes are the builder's choice.
  const std::int64_t part_bytes = known->number == Number::complex ? bytes / 2 : bytes;
  return part_bytes == 4 || part_bytes == 8 ? known->number : Number::none;
}

}  // namespace

[[gnu::noinline]] TypeInfo query_type(const Mpi& mpi, Handle type) {
  if (mpi.is_unset(type, mpi.no_type)) return {};
  TypeInfo info{type, mpi.bytes_of(1, type), mpi.is_predefined(type) && type != mpi.packed};
  if (info.is_plain) info.number = number_of(mpi, type, info.bytes);
  return info;
}

}  // namespace sadvise::preload
