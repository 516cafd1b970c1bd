#pragma once

#include "advisor/mpi/library.hpp"

namespace sadvise {

/// Whether a variable in MPICH's style tunes collectives, whatever its prefix.
bool is_mpich_tuning(std::string_view name, std::string_view value);

/// Whether MPICH or a derivative reads the value as "no".
bool is_switched_off(std::string_view value);

/// A library that is derived from MPICH, with algorithms and selection tables of its maker's own. What it
/// runs by default is not known, so it gets no hints in variables, and only a timing can show that the
/// preload has something faster.
class MpichDerivative : public MpiLibrary {
 public:
  using MpiLibrary::MpiLibrary;

  bool is_default_known() const final { return false; }
  std::span<const Algorithm> algorithms() const final { return {}; }
  MpiVariables hint_variables(std::span<const Hint> /*hints*/,
                              const std::string& /*rules_path*/) const final {
    return {};
  }

 private:
  Run default_run(Collective collective, const Call& call) const final;
  bool works_in_layers(Collective collective, const Call& call, Rank nodes, bool is_hinted) const final;
  bool is_safe(const Algorithm& /*algorithm*/, Level /*level*/) const final { return false; }
};

}  // namespace sadvise
