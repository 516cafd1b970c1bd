#include <fmt/core.h>

#include "advisor/command/command.hpp"
#include "advisor/formats/text/figures.hpp"
#include "advisor/formats/text/text.hpp"
#include "advisor/protocol/operations.hpp"
#include "advisor/system/daemon_lock.hpp"
#include "db/backup.hpp"

namespace sadvise::command {
namespace {

/// Reads the database file directly, so that it needs no daemon and writes the copy with the caller's
/// permissions.
class BackUp final : public Command {
  std::vector<Option> options() override {
    return {{"file", "FILE", "The copy; an older backup of that name is replaced", into(file_), true}};
  }

  void run(Session& session) override {
    session.tolerate_wrong_config();
    const std::filesystem::path database = session.database();
    std::error_code cause;
    if (!std::filesystem::exists(database, cause)) {
      throw Error(fmt::format(
          "cannot back up {}: {}{}", database.string(), cause ? cause.message() : "there is no such file",
          session.database_path.empty() ? "; run this on the daemon's host, as root or its account" : ""));
    }
    db::back_up(database, file_);
    try {
      session.show(session.ask(protocol::RecordBackup{std::filesystem::absolute(file_)}));
    } catch (const Error& error) {
      session.show(protocol::Done{
          fmt::format("Wrote a checked copy to {}.\nThe audit misses it: {}", file_, error.what())});
    }
  }

  std::string file_;
};

class Restore final : public Command {
  std::vector<Option> options() override { return {{"file", "FILE", "The backup", into(file_), true}}; }

  void run(Session& session) override {
    const std::filesystem::path database = session.database();
    if (const auto daemon = daemon_using(database)) {
      throw Error(fmt::format("cannot restore {}: sadvised is using it, as process {}; stop it first",
                              database.string(), *daemon));
    }
    const auto replaced = db::restore(file_, database);
    session.show(
        protocol::Done{fmt::format("Restored {}.{}", database.string(),
                                   replaced ? " What was there is now " + replaced->string() + '.' : "")});
  }

  std::string file_;
};

class Prune final : public Command {
  std::vector<Option> options() override {
    const auto parse = [this](const std::string& text) {
      into_time(before_)(text);
      // Someone who means six months by now-6m would lose every job.
      if (lower_case(text).ends_with('m')) {
        throw Error(fmt::format(
            "'{0}' could mean minutes or months; write {0}inutes, or count in days, as in now-180days",
            text));
      }
    };
    return {{"--before", "TIME", "Delete the jobs that were over by then, such as now-365days", parse, true}};
  }
  void run(Session& session) override { session.show(session.ask(protocol::PruneJobs{before_.value_or(0)})); }

  std::optional<UnixTime> before_;
};

class Forget final : public Command {
  std::vector<Option> options() override {
    return {{"user", "USER", "The user's name or number", into(request_.user), true}};
  }
  void run(Session& session) override { session.show(session.ask(request_)); }

  protocol::ForgetUser request_;
};

}  // namespace

std::shared_ptr<Command> db_backup_command() { return std::make_shared<BackUp>(); }
std::shared_ptr<Command> db_restore_command() { return std::make_shared<Restore>(); }
std::shared_ptr<Command> db_prune_command() { return std::make_shared<Prune>(); }
std::shared_ptr<Command> db_forget_command() { return std::make_shared<Forget>(); }

}  // namespace sadvise::command
