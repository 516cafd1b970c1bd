#include <fmt/core.h>

#include <algorithm>

#include "advisor/formats/text/text.hpp"
#include "advisor/mpi/openmpi/parts.hpp"

namespace sadvise {
namespace {

constexpr std::string_view mca_prefix = "OMPI_MCA_";
constexpr const char* use_rules = "OMPI_MCA_coll_tuned_use_dynamic_rules";

bool is_tuning_parameter(std::string_view name, std::string_view value) {
  // Sites often switch a vendor's component off, which leaves `tuned` in charge.
  if (name == "coll") {
    return !value.empty() && (!value.starts_with('^') || contains(value, "tuned") || contains(value, "han"));
  }
  if (name == "coll_hcoll_enable" || name == "coll_ucc_enable" || name == "coll_fca_enable")
    return value != "0" && lower_case(value) != "false";
  // These name further files, which may hold anything.
  if (name == "mca_base_param_files" || name == "mca_param_files" || name == "mca_base_param_file_prefix" ||
      name == "mca_base_envar_file_prefix")
    return true;
  return name.starts_with("coll_") && !name.ends_with("_verbose");
}

class OpenMpi final : public MpiLibrary {
 public:
  /// 4.1 and 5.0 have one soname, so a release shows only in the file's minor number.
  OpenMpi(int major_version, int minor_version, int file_minor)
      : MpiLibrary(fmt::format("openmpi-{}.{}", major_version, minor_version),
                   {{fmt::format("libmpi.so.40.{}.", file_minor)}}),
        major_version_(major_version) {}

  std::string_view family() const override { return "Open MPI"; }

  std::pair<std::string, std::string> version_command() const override {
    return {"ompi_info --parsable", "ompi:version:full:"};
  }

  std::optional<InstallationProblem> problem_in(
      const std::vector<std::string>& command_output) const override {
    const auto has = [&](const std::string& component) {
      return std::ranges::any_of(command_output, [&](const std::string& line) {
        return line.starts_with("mca:coll:" + component + ":");
      });
    };
    if (!has("tuned"))
      return InstallationProblem{true, "was built without coll/tuned, which takes the hints"};
    if (has("hcoll"))
      return InstallationProblem{false, "has hcoll, and gets hints only where that is switched off"};
    return std::nullopt;
  }

  bool is_tuning_variable(std::string_view name, std::string_view value) const override {
    return name.starts_with(mca_prefix) && is_tuning_parameter(name.substr(mca_prefix.size()), value);
  }

  bool is_tuning_setting(std::string_view name, std::string_view value) const override {
    return is_tuning_parameter(name, value) || is_tuning_variable(name, value);
  }

  std::optional<std::string> tuning_option(std::span<const std::string> words) const override {
    if (is_one_of(words[0], {"--tune", "-tune", "--am"})) return words[0];
    if (words.size() > 1 && is_one_of(words[0], {"--mca", "-mca", "--gmca", "-gmca"}) &&
        is_tuning_parameter(words[1], words.size() > 2 ? words[2] : ""))
      return words[1];
    return std::nullopt;
  }

  std::vector<std::filesystem::path> settings_files(const MpiInstallation& installation) const override {
    return openmpi::settings_files(installation);
  }

  std::optional<Reason> vendor_obstacle(const MpiInstallation& installation,
                                        const std::vector<TextFile>& settings) const override {
    if (!openmpi::uses_hcoll(installation, settings)) return std::nullopt;
    return ReasonCode::vendor_component;
  }

  std::span<const Algorithm> algorithms() const override { return openmpi::algorithms(major_version_); }

  // The highest numbers are those of 3.1.6, which aborts a call whose rule has a higher one.
  bool is_known_to_every_release(const Algorithm& algorithm) const override {
    switch (algorithm.collective) {
      case Collective::bcast:
      case Collective::reduce:
      case Collective::allgather:
      case Collective::barrier:
        return algorithm.number <= 6;
      case Collective::allreduce:
      case Collective::alltoall:
        return algorithm.number <= 5;
      case Collective::reduce_scatter:
      case Collective::gather:
        return algorithm.number <= 3;
      default:
        return algorithm.number <= 2;
    }
  }

  // A rule's size comes from the send arguments, also where MPI says that they are ignored. Ranks that fill
  // them in differently would run different algorithms, and hang. That holds for gather's root in place, and
  // for every rank of a scatter but the root.
  bool may_vary_by_size(Collective collective) const override {
    return collective != Collective::gather && collective != Collective::scatter &&
           collective != Collective::barrier;
  }

  // Without `han`, the step would lose more than any rule gains.
  std::optional<Reason> ignores_hints(Collective collective, Rank ranks, Rank nodes) const override {
    if (nodes <= 1 || ranks <= nodes || !han_takes(collective)) return std::nullopt;
    return ReasonCode::han;
  }

  bool takes_rules_file() const override { return true; }

  std::string rules_file(std::span<const Hint> hints, Rank ranks) const override {
    return openmpi::rules_file(*this, hints, ranks);
  }

  MpiVariables hint_variables(std::span<const Hint> /*hints*/, const std::string& rules_path) const override {
    return {{use_rules, "1"}, {"OMPI_MCA_coll_tuned_dynamic_rules_filename", rules_path}};
  }

 private:
  bool han_takes(Collective collective) const {
    return major_version_ >= 5 && collective != Collective::alltoall &&
           collective != Collective::reduce_scatter;
  }

  Run default_run(Collective collective, const Call& call) const override {
    return {&openmpi::own_choice(collective, call), openmpi::default_schedule(collective, call)};
  }

  bool works_in_layers(Collective collective, const Call& call, Rank nodes, bool is_hinted) const override {
    // With unequal ranks a node, `han` hands the others back to `tuned`.
    const bool takes_any_layout = collective == Collective::allreduce || collective == Collective::barrier;
    return !is_hinted && han_takes(collective) && (takes_any_layout || call.ranks % nodes == 0);
  }

  Run layered_run(Collective collective, const Algorithm* /*hinted*/, const Call& call,
                  Rank nodes) const override {
    return openmpi::han_run(collective, call, nodes);
  }

  // A rule bypasses the checks that the library's own choice makes.
  bool is_safe(const Algorithm& algorithm, Level level) const override {
    // Each rank reads the rules file for itself, and the job hangs if only some can. A rule also makes the
    // library read arguments that MPI lets a program leave invalid.
    if (level == Level::exact) return false;
    // It aborts on more ranks, and on two it is no different from the others.
    if (algorithm.name == "two_proc") return false;
    // 4.1 lays the received data out by the send type, which breaks a transposition.
    if (algorithm.name == "modified_bruck") return false;
    // In place it still goes by the send count and type: 5.0.11 crashes, or leaves blocks out.
    return algorithm.name != "sparbit";
  }

  int major_version_;
};

}  // namespace

MpiReleases openmpi_releases() {
  return {std::make_shared<OpenMpi>(4, 1, 30), std::make_shared<OpenMpi>(5, 0, 40)};
}

}  // namespace sadvise
