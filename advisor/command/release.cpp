#include "advisor/command/commands.hpp"
#include "advisor/formats/hostlist.hpp"
#include "advisor/weights/journals.hpp"

namespace sadvise::command {
namespace {

/// Works on the journals themselves, so that it needs no daemon.
class Release final : public Command {
  std::vector<Option> options() override { return {}; }

  void run(Session& session) override {
    const std::filesystem::path database =
        session.database_path.empty() ? session.config().database.string() : session.database_path;
    if (!WeightJournals::exist(database)) {
      return session.show(
          protocol::Done{"No weight was ever changed from here: " + database.string() + " has no journal."});
    }
    const std::vector<std::string> restored = WeightJournals(database).undo();
    session.show(protocol::Done{restored.empty()
                                    ? "Every weight is the site's own."
                                    : "Put back the weights of " + compress_hostlist(restored) + "."});
  }
};

}  // namespace

std::shared_ptr<Command> release_command() { return std::make_shared<Release>(); }

}  // namespace sadvise::command
