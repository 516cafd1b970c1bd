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
std::shared_ptr<Command> routes_command();
std::shared_ptr<Command> import_routes_command();
std::shared_ptr<Command> generate_command();
std::shared_ptr<Command> model_hypercube_command();
std::shared_ptr<Command> model_broadcast_command();
std::shared_ptr<Command> report_html_command();
std::shared_ptr<Command> doctor_command();
std::shared_ptr<Command> config_check_command();
std::shared_ptr<Command> config_show_command();
std::shared_ptr<Command> reload_command();
std::shared_ptr<Command> pause_command();
std::shared_ptr<Command> resume_command();
std::shared_ptr<Command> audit_command();
std::shared_ptr<Command> node_check_command();
std::shared_ptr<Command> db_backup_command();
std::shared_ptr<Command> db_restore_command();
std::shared_ptr<Command> db_prune_command();
std::shared_ptr<Command> db_forget_command();

}  // namespace sadvise::command
