// Intel MPI 2021. It picks among numbered presets by binary tables, one for each processor and fabric.

#include "advisor/mpi/mpich_derivative.hpp"

namespace sadvise {
namespace {

class IntelMpi final : public MpichDerivative {
 public:
  /// Its file's name shows no release.
  IntelMpi() : MpichDerivative("intelmpi-2021", {{"libmpi.so.12"}, {"Intel(R) MPI Library", "2021."}}) {}

  std::string_view family() const override { return "Intel MPI"; }

  std::pair<std::string, std::string> version_command() const override {
    return {"mpiexec.hydra --version", "Intel(R) MPI Library for Linux* OS, Version"};
  }

  bool is_tuning_variable(std::string_view name, std::string_view value) const override {
    // CBWR asks for reductions that give the same bits on any layout, which only the library's own promise.
    if (name == "I_MPI_CBWR" || name == "I_MPI_OFFLOAD_CBWR" || name == "I_MPI_COLL_EXTERNAL" ||
        name == "I_MPI_TUNING_MODE")
      return !is_switched_off(value);
    return name.starts_with("I_MPI_ADJUST_") || name.starts_with("I_MPI_TUNING") ||
           name.starts_with("I_MPI_COLL_");
  }

  /// They hold options for mpiexec, such as `-genv NAME VALUE`.
  std::vector<std::filesystem::path> settings_files(const MpiInstallation& installation) const override {
    std::vector<std::filesystem::path> paths{std::filesystem::path(installation.variable("HOME")) /
                                             ".mpiexec.conf"};
    if (const std::filesystem::path root = installation.variable("I_MPI_ROOT"); root.is_absolute())
      paths.push_back(root / "intel64/etc/mpiexec.conf");
    return paths;
  }
};

}  // namespace

MpiReleases intel_mpi_releases() { return {std::make_shared<IntelMpi>()}; }

}  // namespace sadvise
