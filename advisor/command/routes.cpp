#include "advisor/command/commands.hpp"

namespace sadvise::command {

std::shared_ptr<Command> routes_command() { return status_command(); }
std::shared_ptr<Command> import_routes_command() { return status_command(); }
std::shared_ptr<Command> generate_command() { return status_command(); }
std::shared_ptr<Command> model_hypercube_command() { return status_command(); }

}  // namespace sadvise::command
