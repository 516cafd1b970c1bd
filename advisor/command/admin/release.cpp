#include <fmt/core.h>

#include "advisor/command/command.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "advisor/system/daemon_lock.hpp"
#include "advisor/weights/journals.hpp"

namespace sadvise::command {
namespace {

/// Restores node weights from the journal files directly, so that it works without the daemon.
class Release final : public Command {
  std::vector<Option> options() override { return {}; }

  void run(Session& session) override {
    session.tolerate_wrong_config();
    const std::filesystem::path database = session.database();
    if (!WeightJournals::exist(database)) {
      return session.show(
          protocol::Done{"No weight was ever changed from here: " + database.string() + " has no journal."});
    }
    const std::vector<std::string> restored = WeightJournals(database).undo();
    std::string summary = restored.empty() ? "Every weight is the site's own."
                                           : "Put back the weights of " + compress_hostlist(restored) + ".";
    if (const auto daemon = daemon_using(database))
      summary += fmt::format(
          "\nsadvised still runs, as process {}, and may change weights again; stop or pause it.", *daemon);
    session.show(protocol::Done{summary});
  }
};

}  // namespace

std::shared_ptr<Command> release_command() { return std::make_shared<Release>(); }

}  // namespace sadvise::command
