#include <fmt/core.h>
#include <unistd.h>

#include "advisor/command/doctor/checks.hpp"
#include "advisor/http/signature.hpp"

namespace sadvise::command {
namespace {

/// One of slurmctld's settings, which a configless host does not have on its disk. Empty if it is not known.
std::string controller_setting(const std::string& name, const std::vector<std::string>& settings) {
  const std::vector<std::string> values = text_after("= ", text_after(name + " ", settings));
  return values.empty() ? "" : values.front();
}

/// The site's setting that explains why munged does not answer, and the remedy.
std::string advice_on_munge() {
  const std::vector<std::string> settings = output_lines({"scontrol", "show", "config"});
  if (controller_setting("AuthType", settings).ends_with("slurm")) {
    return ". Slurm uses auth/slurm, but sadvise signs with MUNGE. The selector still chooses nodes and jobs "
           "are "
           "recorded, but steps get no rank order, hints or preload, and commands work only with --db. Run "
           "munged, "
           "with one key, on the daemon's host and on login and compute nodes";
  }
  if (const std::string info = controller_setting("AuthInfo", settings); contains(info, "/")) {
    return fmt::format(
        ". Slurm has AuthInfo={}, which sadvise reads from slurm.conf; on a configless host, run "
        "slurmd or sackd, which keep a copy",
        info);
  }
  return "";
}

}  // namespace

Check check_munge() {
  try {
    http::verify(http::sign("sadvise doctor", getuid()));
    return {"munge", Result::ok, "munged signs and verifies here"};
  } catch (const Error& error) {
    return {"munge", Result::failed, error.what() + advice_on_munge()};
  }
}

}  // namespace sadvise::command
