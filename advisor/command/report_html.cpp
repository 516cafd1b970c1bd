#include "advisor/command/commands.hpp"

namespace sadvise::command {

std::shared_ptr<Command> report_html_command() { return status_command(); }

}  // namespace sadvise::command
