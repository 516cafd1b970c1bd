#pragma once

#include "advisor/mpi/library.hpp"

// The longer parts of the description in openmpi.cpp. Its hints go to the component `tuned`.

namespace sadvise::openmpi {

/// Those of 4.1 come first, and are the same objects for 5.0.
std::span<const Algorithm> algorithms(int major_version);

/// What `tuned` picks by itself for a commutative operation. 4.1 and 5.0 agree, and neither ever segments.
const Algorithm& own_choice(Collective collective, const Call& call);
Schedule default_schedule(Collective collective, const Call& call);

/// What the component `han` of 5.0 runs with its default settings, for several ranks a node.
Run han_run(Collective collective, const Call& call, Rank nodes);

/// In the classic format that every version reads.
std::string rules_file(const MpiLibrary& library, std::span<const Hint> hints, Rank ranks);

/// The parameter files of the user and of the site.
std::vector<std::filesystem::path> settings_files(const MpiInstallation& installation);

/// Whether NVIDIA's hcoll is built in or installed beside the library, and not switched off.
bool uses_hcoll(const MpiInstallation& installation, const std::vector<TextFile>& settings);

}  // namespace sadvise::openmpi
