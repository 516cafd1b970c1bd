#include "plugin/helper/preload.hpp"

#include <dlfcn.h>
#include <elf.h>
#include <fmt/core.h>
#include <gnu/libc-version.h>
#include <sys/statvfs.h>

#include <algorithm>
#include <array>
#include <cstddef>

#include "advisor/formats/text/text.hpp"
#include "advisor/mpi/hint_files.hpp"
#include "advisor/system/digest.hpp"
#include "plugin/helper/mpi_symbols.hpp"
#include "plugin/helper/script.hpp"
#include "plugin/helper/step.hpp"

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

/// Containers, and layers that translate one MPI library's calls into another's. Their options, variables and
/// commands have one of these in their names.
std::optional<std::string_view> sign_of_other_runtime(const std::string& text) {
  constexpr std::array signs{"container", "pyxis",  "enroot", "shifter", "uenv",   "apptainer", "singularity",
                             "podman",    "docker", "ch-run", "sarus",   "chroot", "wi4mpi"};
  const std::string lower = lower_case(text);
  const auto* const found =
      std::ranges::find_if(signs, [&](const char* sign) { return contains(lower, sign); });
  return found != signs.end() ? std::optional<std::string_view>(*found) : std::nullopt;
}

bool is_other_c_library(const fs::path& library) {
  Dl_info own{};
  std::error_code missing;
  return library.filename().string().starts_with("libc.so") &&
         dladdr(reinterpret_cast<void*>(&gnu_get_libc_version), &own) != 0 &&
         !fs::equivalent(library, own.dli_fname, missing);
}

}  // namespace

fs::path installed_library(const std::string& name) {
  fs::path library = installed_path("lib/sadvise/plugin/" + name);
  if (library.string().find_first_of(" :$") != std::string::npos ||
      architecture_of(library) != architecture_of(this_program))
    throw Error(fmt::format("{} cannot be preloaded here", library.string()));
  return library;
}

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

std::optional<Reason> find_doubt(const fs::path& program, const std::vector<fs::path>& libraries,
                                 const HelperInput& input) {
  std::string text;
  for (const auto& [name, value] : input.options()) text += name + '\n';
  // Slurm passes on other plugins' options in variables. A site may set ones like APPTAINER_CACHEDIR for all.
  for (const auto& [name, value] : input.variables()) {
    if (name.starts_with("SLURM_") || name.starts_with("_SLURM_") || name.starts_with("WI4MPI"))
      text += name + '\n';
  }
  const std::string script = script_text(program, input);
  if (const auto sign = sign_of_other_runtime(text + script))
    return Reason{ReasonCode::other_runtime,
                  fmt::format("`{}` suggests that the program runs among other libraries", *sign)};
  if (std::ranges::any_of(libraries, is_other_c_library)) return ReasonCode::other_runtime;
  // A call through the library's handle passes by the preload, and would not meet the other ranks' calls.
  if (looks_up_collectives(program)) return ReasonCode::looks_up_collectives;

  const bool is_sanitized = std::ranges::any_of(libraries, [](const fs::path& library) {
    const std::string name = library.filename();
    return name.starts_with("libtsan.") || name.starts_with("libhwasan.") || name.starts_with("libclang_rt.");
  });
  // A script's programs cannot be examined, and rely on our ASAN_OPTIONS.
  const bool sets_sanitizer = contains(script, "ASAN_OPTIONS") ||
                              (input.text("event") == "batch" && input.variables().contains("ASAN_OPTIONS"));
  return is_sanitized || sets_sanitizer ? std::optional<Reason>(ReasonCode::sanitizer) : std::nullopt;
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
                         {"SADVISE_MPI_INSTALLED_NAME", installed_preload_name(request.step.is_mpi3)},
                         {"SADVISE_MPI_HELPER", fs::read_symlink(this_program)},
                         {"SADVISE_MPI_CONFIG", input.text("config")},
                         {"SADVISE_MPI_JOB", std::to_string(request.step.job)},
                         {"SADVISE_MPI_STEP", request.number ? std::to_string(*request.number) : "batch"}};
  const bool is_unasked = !advise_options_of(input, config).mpi;
  if (is_unasked) variables["SADVISE_MPI_IS_UNASKED"] = "1";
  if (reply.table_digest && request.step.takes_table)
    variables["SADVISE_MPI_TABLE"] = folder / hint_file_name(HintFile::call_table, *reply.table_digest);
  if (!request.number && is_unasked) {
    variables["LD_PRELOAD"] = installed_library("libsadvise-mpirun.so");
    variables["ASAN_OPTIONS"] = "verify_asan_link_order=0";
  }
  return variables;
}

}  // namespace sadvise::helper
