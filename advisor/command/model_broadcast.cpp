#include "advisor/command/commands.hpp"

namespace sadvise::command {

std::shared_ptr<Command> model_broadcast_command() { return status_command(); }

}  // namespace sadvise::command
