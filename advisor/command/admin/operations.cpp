#include "advisor/protocol/operations.hpp"

#include "advisor/command/command.hpp"
#include "advisor/formats/text/figures.hpp"
#include "advisor/formats/text/table.hpp"

namespace sadvise::command {
namespace {

/// Pause, resume or reload. The reason that the admin gives is written to the audit.
template <class Request>
class DaemonControl final : public Command {
 public:
  explicit DaemonControl(bool needs_reason) : needs_reason_(needs_reason) {}

 private:
  std::vector<Option> options() override {
    return {{"--reason", "TEXT", needs_reason_ ? "Why; users see it too" : "Why, for the audit",
             into(request_.reason), needs_reason_}};
  }
  void run(Session& session) override {
    session.tolerate_wrong_config();
    session.show(session.ask(request_));
  }

  bool needs_reason_;
  Request request_;
};

class Audit final : public Command {
  std::vector<Option> options() override {
    return {{"-S,--starttime", "TIME", "Only changes since then", into_time(request_.since)}};
  }

  void run(Session& session) override {
    session.show(session.ask(request_), [&](const protocol::AuditList& list) {
      std::vector<Row> rows;
      rows.reserve(list.entries.size());
      for (const auto& [made_at, user, action, detail] : list.entries)
        rows.push_back({as_time(made_at), user, action, detail});
      print_table(session, {"Time", "User", "Action", "Detail"}, rows);
    });
  }

  protocol::ListAudit request_;
};

}  // namespace

std::shared_ptr<Command> pause_command() { return std::make_shared<DaemonControl<protocol::Pause>>(true); }
std::shared_ptr<Command> resume_command() { return std::make_shared<DaemonControl<protocol::Resume>>(false); }
std::shared_ptr<Command> reload_command() { return std::make_shared<DaemonControl<protocol::Reload>>(false); }
std::shared_ptr<Command> audit_command() { return std::make_shared<Audit>(); }

}  // namespace sadvise::command
