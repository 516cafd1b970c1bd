// MVAPICH 4. Its selection tables pick among algorithms of its own, and differ from release to release.

#include "advisor/mpi/mpich_derivative.hpp"

namespace sadvise {
namespace {

class Mvapich final : public MpichDerivative {
 public:
  /// Its file has no version at all, or that of the MPICH 4 or 5 that it is based on.
  Mvapich()
      : MpichDerivative("mvapich-4", {{"libmpi.so.0.", "libmpi.so.12.3.", "libmpi.so.12.4.",
                                       "libmpi.so.12.5.", "libmpi.so.12.6."},
                                      {"MVAPICH Version"}}) {}

  std::string_view family() const override { return "MVAPICH"; }

  std::pair<std::string, std::string> version_command() const override {
    return {"mpichversion", "MVAPICH Version:"};
  }

  // It also reads MPICH's variables and settings files, which MPICH's description finds.
  bool is_tuning_variable(std::string_view name, std::string_view value) const override {
    return name.starts_with("MVP_") && is_mpich_tuning(name, value);
  }

  std::vector<std::filesystem::path> settings_files(const MpiInstallation& /*installation*/) const override {
    return {};
  }
};

}  // namespace

MpiReleases mvapich_releases() { return {std::make_shared<Mvapich>()}; }

}  // namespace sadvise
