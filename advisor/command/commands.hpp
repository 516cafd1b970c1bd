#pragma once

#include <memory>

#include "advisor/command/command.hpp"

namespace sadvise::command {

std::shared_ptr<Command> status_command();
std::shared_ptr<Command> probe_command();
std::shared_ptr<Command> import_topology_command();
std::shared_ptr<Command> import_links_command();
std::shared_ptr<Command> import_timings_command();
std::shared_ptr<Command> nodes_command();
std::shared_ptr<Command> links_command();
std::shared_ptr<Command> place_command();
std::shared_ptr<Command> collectives_command();
std::shared_ptr<Command> env_command();
std::shared_ptr<Command> jobs_command();
std::shared_ptr<Command> job_command();
std::shared_ptr<Command> import_jobs_command();
std::shared_ptr<Command> node_command();
std::shared_ptr<Command> node_reset_command();
std::shared_ptr<Command> report_variability_command();
std::shared_ptr<Command> report_accuracy_command();
std::shared_ptr<Command> report_regressions_command();
std::shared_ptr<Command> report_benefit_command();
std::shared_ptr<Command> report_coverage_command();
std::shared_ptr<Command> replay_command();
std::shared_ptr<Command> sensitivity_command();
std::shared_ptr<Command> release_command();

}  // namespace sadvise::command
