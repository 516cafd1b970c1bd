#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "models/core/advise_options.hpp"
#include "models/core/reason.hpp"
#include "models/core/text_file.hpp"
#include "models/schedules/algorithm.hpp"
#include "models/schedules/hint.hpp"
#include "models/schedules/timing.hpp"

namespace sadvise {

/// Environment variables, by name.
using MpiVariables = std::map<std::string, std::string>;

/// What a job's side can see of the MPI library that it will run.
struct MpiInstallation {
  /// The job's environment.
  MpiVariables variables;
  /// The library's file, or else the job's mpirun, with links followed. Empty if there is neither.
  std::filesystem::path file;
  /// The shared libraries that are loaded with it.
  std::vector<std::filesystem::path> libraries;

  /// Empty if it is not set.
  std::string variable(const std::string& name) const;
};

/// Why an installation cannot take hints, as a clause that follows its version.
struct InstallationProblem {
  /// No setting mends it.
  bool is_permanent = false;
  std::string text;
};

/// What tells a release's shared library from those of others.
struct LibraryFile {
  /// One of these begins its name, with links followed.
  std::vector<std::string> name_prefixes;
  /// All of these stand among its constants. Needed where libraries of several makers share a name.
  std::vector<std::string> texts;
};

/// One release of an MPI library: all that sadvise knows about it. Each family of libraries has one subclass,
/// and lists its releases in libraries.cpp.
class MpiLibrary : public CollectiveModel {
 public:
  MpiLibrary(LibraryName name, LibraryFile file) : name_(std::move(name)), file_(std::move(file)) {}

  // How it is recognised.

  const LibraryName& name() const { return name_; }
  /// For people, such as "Open MPI". The releases of a family read each other's hints.
  virtual std::string_view family() const = 0;
  const LibraryFile& file() const { return file_; }
  /// A command that describes the installation, and the start of its line with the version.
  virtual std::pair<std::string, std::string> version_command() const = 0;
  virtual std::optional<InstallationProblem> problem_in(const std::vector<std::string>& command_output) const;

  // How somebody else tunes it. Their tuning always wins over a hint.

  /// Whether the variable tunes collectives, or hands them to a vendor's component.
  virtual bool is_tuning_variable(std::string_view name, std::string_view value) const = 0;
  /// The same for a line of one of its settings files.
  virtual bool is_tuning_setting(std::string_view name, std::string_view value) const;
  /// The setting's name, if a launcher's option at the start of `words` does so.
  virtual std::optional<std::string> tuning_option(std::span<const std::string> words) const;
  virtual std::vector<std::filesystem::path> settings_files(const MpiInstallation& installation) const = 0;
  /// Why hints would have no effect in this installation, given the content of the settings files.
  virtual std::optional<Reason> vendor_obstacle(const MpiInstallation& installation,
                                                const std::vector<TextFile>& settings) const;

  // What it runs by default.

  /// If not, `run_of` gives a stand-in for the default, which is good enough to compare sets of nodes by.
  virtual bool is_default_known() const;
  virtual std::span<const Algorithm> algorithms() const = 0;
  /// Null if it has none of that name.
  const Algorithm* find_algorithm(Collective collective, std::string_view name) const;
  /// As find_algorithm, but an unknown name is an Error that lists the known ones.
  const Algorithm& parse_algorithm(Collective collective, std::string_view name) const;
  Run run_of(Collective collective, const Algorithm* hinted, const Call& call, Rank nodes) const final;
  /// Whether the default combines the ranks of each node before anything crosses the network.
  bool has_layered_default(Collective collective, const Call& call, Rank nodes) const;

  // What is safe.

  /// Whether a hint may select `algorithm` with this segment size, on any communicator that it can reach.
  bool may_hint(const Algorithm& algorithm, std::uint32_t segment_bytes, Level level) const;
  /// Whether the hint is harmless if the step turns out to run another release of the family.
  virtual bool is_known_to_every_release(const Algorithm& algorithm) const;
  /// Whether hints may select different algorithms for different sizes.
  virtual bool may_vary_by_size(Collective collective) const;
  /// Why it would pass over a hint for this collective on ranks that fill `nodes` nodes.
  virtual std::optional<Reason> ignores_hints(Collective collective, Rank ranks, Rank nodes) const;

  // How it is told.

  /// Whether its hints stand in a file that every rank must read, and not in variables alone.
  virtual bool takes_rules_file() const;
  /// That file's content, for communicators of just `ranks` ranks.
  virtual std::string rules_file(std::span<const Hint> hints, Rank ranks) const;
  /// The variables that give the hints, or that name the file at `rules_path`.
  virtual MpiVariables hint_variables(std::span<const Hint> hints, const std::string& rules_path) const = 0;

 protected:
  /// A call that works in layers. Unless overridden, binomial trees lead to and from each node's leader.
  virtual Run layered_run(Collective collective, const Algorithm* hinted, const Call& call, Rank nodes) const;

 private:
  Run flat_run(Collective collective, const Algorithm* hinted, const Call& call) const;
  /// What it picks by itself for a predefined operation, with all ranks in one layer.
  virtual Run default_run(Collective collective, const Call& call) const = 0;
  /// Whether, with several ranks a node, the algorithm runs among one leader for each node.
  virtual bool works_in_layers(Collective collective, const Call& call, Rank nodes, bool is_hinted) const = 0;
  /// Whether a hint for `algorithm` keeps every promise of the level.
  virtual bool is_safe(const Algorithm& algorithm, Level level) const = 0;

  LibraryName name_;
  LibraryFile file_;
};

/// A family's releases, oldest first.
using MpiReleases = std::vector<std::shared_ptr<const MpiLibrary>>;

}  // namespace sadvise
