#include "plugin/mpi/library.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdio>
#include <cstring>

#include "plugin/mpi/loader.hpp"

namespace sadvise::preload {
namespace {

/// A program that refers to one of Open MPI's objects gets its own copy of it by relocation, and that is the
/// one in use. So the global scope is searched first.
void* find_object(const char* name) {
  void* const global = dlsym(RTLD_DEFAULT, name);
  return global != nullptr ? global : find_next(name);
}

Handle address_of(const char* name) { return reinterpret_cast<Handle>(find_object(name)); }

struct KnownType {
  /// After "ompi_mpi_".
  const char* openmpi_name;
  Handle in_mpich;
  Number number;
};

/// Integers of 8 and 16 bits are left out: Open MPI's vector code saturates their sums, and its scalar code
/// does not.
constexpr std::array<KnownType, Mpi{}.number_types.size()> known_types{{
    {"int", 0x4c000405, Number::integer},
    {"unsigned", 0x4c000406, Number::integer},
    {"long", 0x4c000807, Number::integer},
    {"unsigned_long", 0x4c000808, Number::integer},
    {"long_long_int", 0x4c000809, Number::integer},
    {"unsigned_long_long", 0x4c000819, Number::integer},
    {"int32_t", 0x4c000439, Number::integer},
    {"int64_t", 0x4c00083a, Number::integer},
    {"uint32_t", 0x4c00043d, Number::integer},
    {"uint64_t", 0x4c00083e, Number::integer},
    {"aint", 0x4c000843, Number::integer},
    {"offset", 0x4c000844, Number::integer},
    {"count", 0x4c000845, Number::integer},
    {"integer", 0x4c00041b, Number::integer},
    {"integer4", 0x4c000430, Number::integer},
    {"integer8", 0x4c000831, Number::integer},
    {"float", 0x4c00040a, Number::real},
    {"double", 0x4c00080b, Number::real},
    {"real", 0x4c00041c, Number::real},
    {"dblprec", 0x4c00081f, Number::real},
    {"real4", 0x4c000427, Number::real},
    {"real8", 0x4c000829, Number::real},
    {"cplex", 0x4c00081e, Number::complex},
    {"dblcplex", 0x4c001022, Number::complex},
    {"complex8", 0x4c000828, Number::complex},
    {"complex16", 0x4c00102a, Number::complex},
    {"c_float_complex", 0x4c000840, Number::complex},
    {"c_double_complex", 0x4c001041, Number::complex},
    {"cxx_cplex", 0x4c000834, Number::complex},
    {"cxx_dblcplex", 0x4c001035, Number::complex},
}};

std::optional<Mpi> openmpi_constants() {
  Mpi mpi{.world = address_of("ompi_mpi_comm_world"),
          .self = address_of("ompi_mpi_comm_self"),
          .no_comm = address_of("ompi_mpi_comm_null"),
          .no_type = address_of("ompi_mpi_datatype_null"),
          .no_operation = address_of("ompi_mpi_op_null"),
          .byte = address_of("ompi_mpi_byte"),
          .packed = address_of("ompi_mpi_packed"),
          .int64 = address_of("ompi_mpi_int64_t"),
          .maximum = address_of("ompi_mpi_op_max"),
          .sum = address_of("ompi_mpi_op_sum"),
          .minimum_and_product = {address_of("ompi_mpi_op_min"), address_of("ompi_mpi_op_prod")},
          .bitwise_operations = {address_of("ompi_mpi_op_band"), address_of("ompi_mpi_op_bor"),
                                 address_of("ompi_mpi_op_bxor")},
          .errors_return = address_of("ompi_mpi_errors_return"),
          .in_place = 1,
          .no_status = 0,
          .named_combiner = 0,
          .checks_arguments = static_cast<bool*>(find_object("ompi_mpi_param_check"))};
  std::ranges::transform(known_types, mpi.number_types.begin(), [](const KnownType& known) {
    std::array<char, 64> name{};
    std::snprintf(name.data(), name.size(), "ompi_mpi_%s", known.openmpi_name);
    return NumberType{address_of(name.data()), known.number};
  });
  return mpi.world != 0 ? std::optional(mpi) : std::nullopt;
}

/// The values are fixed by the MPICH ABI Compatibility Initiative.
std::optional<Mpi> mpich_constants(bool is_ch4) {
  // A build for the standard ABI of MPI 5 has the same version text, and other constants.
  int major = -1;
  int minor = -1;
  if (void* const abi_version = find_next("PMPI_Abi_get_version"))
    reinterpret_cast<int (*)(int*, int*)>(abi_version)(&major, &minor);
  if (major != -1) return std::nullopt;
  Mpi mpi{.handle_mask = 0xffffffff,
          .world = 0x44000000,
          .self = 0x44000001,
          .no_comm = 0x04000000,
          .no_type = 0x0c000000,
          .no_operation = 0x18000000,
          .byte = 0x4c00010d,
          .packed = 0x4c00010f,
          .int64 = 0x4c00083a,
          .maximum = 0x58000001,
          .sum = 0x58000003,
          .minimum_and_product = {0x58000002, 0x58000004},
          .bitwise_operations = {0x58000006, 0x58000008, 0x5800000a},
          .errors_return = 0x54000001,
          .no_info = 0x1c000000,
          .in_place = UINTPTR_MAX,
          .no_status = 1,
          .named_combiner = 1,
          .has_partitions = is_ch4,
          .counts_first_calls = true};
  std::ranges::transform(known_types, mpi.number_types.begin(), [](const KnownType& known) {
    return NumberType{known.in_mpich, known.number};
  });
  return mpi;
}

std::optional<Mpi> constants_of_library() {
  void* const get_version = find_next("PMPI_Get_library_version");
  if (get_version == nullptr || std::endian::native != std::endian::little) return std::nullopt;
  // Twice the largest MPI_MAX_LIBRARY_VERSION_STRING in use, which is MPICH's.
  std::array<char, 16384> text{};
  int length = 0;
  reinterpret_cast<int (*)(char*, int*)>(get_version)(text.data(), &length);
  unsigned major = 0;
  unsigned minor = 0;
  const auto starts = [&](const char* format) {
    return std::sscanf(text.data(), format, &major, &minor) == 2;
  };
  const auto named = [&](std::optional<Mpi> mpi, const char* format) {
    if (mpi) std::snprintf(mpi->name.data(), mpi->name.size(), format, major, minor);
    return mpi;
  };
  const bool is_ch4 = std::strstr(text.data(), "ch4:") != nullptr;
  if (starts("Open MPI v%2u.%2u") && (major == 4 || major == 5))
    return named(openmpi_constants(), "openmpi-%u.%u");
  if (starts("MPICH Version: %2u.%2u") && (major == 4 || major == 5))
    return named(mpich_constants(is_ch4), "mpich-%u.%u");
  if (starts("MVAPICH Version: %2u.%2u") && major == 4) return named(mpich_constants(is_ch4), "mvapich-%u");
  if (starts("Intel(R) MPI Library %4u.%2u") && major == 2021)
    return named(mpich_constants(/*is_ch4=*/true), "intelmpi-%u");
  return std::nullopt;
}

template <class Function>
bool bind(Function*& function, const char* name) {
  function = reinterpret_cast<Function*>(find_next(name));
  return function != nullptr;
}

}  // namespace

std::optional<Mpi> recognise_library() {
  std::optional<Mpi> mpi = constants_of_library();
  if (!mpi) return std::nullopt;
  bind(mpi->type_get_contents_c, "PMPI_Type_get_contents_c");
  bind(mpi->type_get_envelope_c, "PMPI_Type_get_envelope_c");
  mpi->has_partitions = mpi->has_partitions && bind(mpi->psend_init, "PMPI_Psend_init") &&
                        bind(mpi->precv_init, "PMPI_Precv_init") && bind(mpi->pready, "PMPI_Pready");
  const bool is_whole =
      bind(mpi->type_get_contents, "PMPI_Type_get_contents") &&
      bind(mpi->comm_remote_size, "PMPI_Comm_remote_size") &&
      bind(mpi->type_contiguous, "PMPI_Type_contiguous") && bind(mpi->type_free, "PMPI_Type_free") &&
      bind(mpi->type_create_hindexed, "PMPI_Type_create_hindexed") &&
      bind(mpi->type_commit, "PMPI_Type_commit") && bind(mpi->ibarrier, "PMPI_Ibarrier") &&
      bind(mpi->iallreduce, "PMPI_Iallreduce") && bind(mpi->iallgather, "PMPI_Iallgather") &&
      bind(mpi->reduce_local, "PMPI_Reduce_local") && bind(mpi->test, "PMPI_Test") &&
      bind(mpi->start, "PMPI_Start") && bind(mpi->request_free, "PMPI_Request_free") &&
      bind(mpi->query_thread, "PMPI_Query_thread") &&
      bind(mpi->get_processor_name, "PMPI_Get_processor_name") && bind(mpi->comm_rank, "PMPI_Comm_rank") &&
      bind(mpi->comm_size, "PMPI_Comm_size") && bind(mpi->comm_test_inter, "PMPI_Comm_test_inter") &&
      bind(mpi->comm_get_parent, "PMPI_Comm_get_parent") && bind(mpi->comm_group, "PMPI_Comm_group") &&
      bind(mpi->comm_remote_group, "PMPI_Comm_remote_group") && bind(mpi->comm_create, "PMPI_Comm_create") &&
      bind(mpi->comm_free, "PMPI_Comm_free") && bind(mpi->comm_create_keyval, "PMPI_Comm_create_keyval") &&
      bind(mpi->comm_get_errhandler, "PMPI_Comm_get_errhandler") &&
      bind(mpi->comm_set_errhandler, "PMPI_Comm_set_errhandler") &&
      bind(mpi->comm_call_errhandler, "PMPI_Comm_call_errhandler") &&
      bind(mpi->errhandler_free, "PMPI_Errhandler_free") && bind(mpi->comm_set_attr, "PMPI_Comm_set_attr") &&
      bind(mpi->group_translate_ranks, "PMPI_Group_translate_ranks") &&
      bind(mpi->group_free, "PMPI_Group_free") && bind(mpi->op_commutative, "PMPI_Op_commutative") &&
      bind(mpi->type_size_x, "PMPI_Type_size_x") && bind(mpi->type_get_extent_x, "PMPI_Type_get_extent_x") &&
      bind(mpi->type_get_true_extent_x, "PMPI_Type_get_true_extent_x") &&
      bind(mpi->type_get_envelope, "PMPI_Type_get_envelope") && bind(mpi->pack, "PMPI_Pack") &&
      bind(mpi->unpack, "PMPI_Unpack") && bind(mpi->isend, "PMPI_Isend") &&
      bind(mpi->issend, "PMPI_Issend") && bind(mpi->irecv, "PMPI_Irecv") && bind(mpi->wait, "PMPI_Wait") &&
      bind(mpi->bcast, "PMPI_Bcast") && bind(mpi->reduce, "PMPI_Reduce") &&
      bind(mpi->allreduce, "PMPI_Allreduce") && bind(mpi->gather, "PMPI_Gather") &&
      bind(mpi->allgather, "PMPI_Allgather");
  return is_whole ? mpi : std::nullopt;
}

}  // namespace sadvise::preload
