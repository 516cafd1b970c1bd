#include "plugin/helper/preload.hpp"

#include <elf.h>
#include <fmt/core.h>
#include <sys/statvfs.h>

#include <algorithm>
#include <cstddef>

#include "advisor/formats/text/text.hpp"
#include "advisor/mpi/hint_files.hpp"
#include "advisor/system/digest.hpp"
#include "plugin/helper/mpi_symbols.hpp"

namespace sadvise::helper {
namespace {

namespace fs = std::filesystem;

constexpr const char* this_program = "/proc/self/exe";

/// An ELF file's word size, byte order and processor. Empty for any other file.
std::string architecture_of(const fs::path& file) {
  const std::string header = read_file_start(file, sizeof(Elf32_Ehdr));
  if (header.size() < sizeof(Elf32_Ehdr) || !header.starts_with(ELFMAG)) return {};
  return header.substr(EI_CLASS, 2) + header.substr(offsetof(Elf32_Ehdr, e_machine), sizeof(Elf32_Half));
}

}  // namespace

std::optional<Reason> find_loader_obstacle(const fs::path& program, const HelperInput& input,
                                           const Config& config) {
  if (!config.hints_directory) return ReasonCode::no_hints_directory;
  const std::string users_own = input.variable("LD_PRELOAD");
  if (config.hints_directory->string().find_first_of(" :$") != std::string::npos ||
      printable(users_own) != users_own)
    return ReasonCode::odd_path;
  // srun lets the environment win over --export, so ours would take the place of theirs.
  if (const auto exported = input.options().find("export");
      exported != input.options().end() && exported->second.find("LD_PRELOAD=") != std::string::npos)
    return ReasonCode::own_preload;
  struct statvfs mount {};
  if (statvfs(config.hints_directory->c_str(), &mount) != 0 || (mount.f_flag & ST_NOEXEC) != 0)
    return ReasonCode::noexec;
  if (const std::string own = architecture_of(program); !own.empty() && own != architecture_of(this_program))
    return ReasonCode::foreign_architecture;
  return std::nullopt;
}

std::optional<Reason> find_program_obstacle(const fs::path& program, const std::vector<fs::path>& libraries) {
  for (const fs::path& library : libraries) {
    const std::string name = library.filename();
    if (name.starts_with("libasan.") || name.starts_with("libclang_rt.asan")) return ReasonCode::sanitizer;
  }
  if (!linked_mpi(libraries) && (probes_for_mpi(program) || std::ranges::any_of(libraries, probes_for_mpi)))
    return ReasonCode::probes_for_mpi;
  return std::nullopt;
}

MpiVariables preload_variables(const protocol::Launch& request, const protocol::Launched& reply,
                               const HelperInput& input, const Config& config) {
  if (!reply.preload_digest || request.step.no_preload) return {};
  const fs::path& folder = config.hints_directory.value();
  const fs::path library = folder / hint_file_name(HintFile::preload, *reply.preload_digest);
  if (sha256(read_file_start(library)) != *reply.preload_digest)
    throw Error(fmt::format("{} cannot be read here, or is damaged", library.string()));
  if (architecture_of(library) != architecture_of(this_program))
    throw Error(fmt::format("{} is made for another processor", library.string()));

  MpiVariables variables{{"LD_PRELOAD", library},
                         {"SADVISE_MPI_HELPER", fs::read_symlink(this_program)},
                         {"SADVISE_MPI_CONFIG", input.text("config")},
                         {"SADVISE_MPI_JOB", std::to_string(request.step.job)},
                         {"SADVISE_MPI_STEP", request.number ? std::to_string(*request.number) : "batch"}};
  if (reply.table_digest && !request.step.no_hints)
    variables["SADVISE_MPI_TABLE"] = folder / hint_file_name(HintFile::broadcast_table, *reply.table_digest);
  return variables;
}

}  // namespace sadvise::helper
