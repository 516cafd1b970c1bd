#include "advisor/command/commands.hpp"

namespace sadvise::command {

std::shared_ptr<Command> doctor_command() { return status_command(); }
std::shared_ptr<Command> config_check_command() { return status_command(); }
std::shared_ptr<Command> config_show_command() { return status_command(); }
std::shared_ptr<Command> reload_command() { return status_command(); }
std::shared_ptr<Command> pause_command() { return status_command(); }
std::shared_ptr<Command> resume_command() { return status_command(); }
std::shared_ptr<Command> audit_command() { return status_command(); }
std::shared_ptr<Command> node_check_command() { return status_command(); }
std::shared_ptr<Command> db_backup_command() { return status_command(); }
std::shared_ptr<Command> db_prune_command() { return status_command(); }
std::shared_ptr<Command> db_forget_command() { return status_command(); }

}  // namespace sadvise::command
