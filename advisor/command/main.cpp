// sadvise(1)

#include <CLI/CLI.hpp>

#include <iostream>
#include <map>
#include <span>

#include "advisor/command/command.hpp"

namespace sadvise::command {
namespace {

constexpr int exit_failure = 1;
constexpr int exit_wrong_call = 2;

void declare(CLI::App& app, const Option& option) {
  const auto take = [option](const CLI::results_t& values) {
    try {
      for (const std::string& value : values) option.parse(value);
    } catch (const Error& error) {
      throw CLI::ValidationError(option.names.substr(option.names.rfind(',') + 1), error.what());
    }
    return true;
  };
  CLI::Option* const declared = app.add_option(option.names, take, option.help);
  declared->type_name(option.value_name)->required(option.required);
  if (option.value_name.empty()) declared->expected(0);
  if (option.repeated) declared->expected(0, -1)->allow_extra_args();
}

void parse_trailing_arguments(std::span<char*> words, const CommandEntry& entry) {
  const std::vector<Option> options = entry.command->options();
  const auto repeated_option = std::ranges::find_if(options, &Option::repeated);
  if (repeated_option == options.end()) throw UsageError(entry.name + " takes nothing after --");
  for (const char* const word : words) repeated_option->parse(word);
}

int run(int argc, char** argv) {
  Session session;
  CLI::App app("sadvise advises Slurm on a job's nodes, their order and its MPI algorithms.", "sadvise");
  app.set_version_flag("-V,--version", "sadvise " SADVISE_VERSION);
  app.fallthrough()->require_subcommand(1);
  for (const Option& option : std::vector<Option>{
           {"--db", "FILE", "Work on this file, with no daemon and no Slurm", into(session.database_path)},
           {"--config", "FILE", "In place of $SADVISE_CONF or the installed file", into(session.config_path)},
           {"--json", "", "Print JSON", into(session.json)},
           {"-n,--noheader", "", "Print tables without their headings", into(session.no_header)},
           {"--csv", "", "Print tables as CSV, safe to open in a spreadsheet", into(session.csv)},
           {"--raw,--no-units,--noconvert", "", "Print plain numbers, with their units in the headings",
            into(session.raw)},
           {"-P,--parsable2", "", "Separate columns with |", into(session.parsable)},
           {"-p,--parsable", "", "The same, and end each row with |", into(session.parsable_with_end)}}) {
    declare(app, option);
  }

  const std::vector<CommandEntry> entries = all_commands();
  std::map<std::string, CLI::App*> apps{{"", &app}};
  for (const auto& [name, summary, command] : entries) {
    const std::size_t blank = name.find(' ');
    CLI::App* const parent = apps.at(blank == std::string::npos ? "" : name.substr(0, blank));
    CLI::App* const own = apps[name] = parent->add_subcommand(name.substr(blank + 1), summary);
    own->require_subcommand(command ? 0 : 1, 1);
    for (const Option& option : command ? command->options() : std::vector<Option>{}) declare(*own, option);
  }

  // CLI11 would leave the subcommand at `--` and drop what follows, so it gets only the arguments before
  // that.
  char** const end = argv + argc;
  char** const dashes = std::find(argv, end, std::string_view("--"));
  try {
    app.parse(static_cast<int>(dashes - argv), argv);
  } catch (const CLI::RequiredError& error) {
    // CLI11 would ask for a subcommand without saying that it did not know the one given.
    const std::vector<std::string> unknown = app.remaining(/*recurse=*/true);
    if (!unknown.empty()) throw UsageError("'" + unknown.front() + "' was not expected; see sadvise --help");
    app.exit(error);
    return exit_wrong_call;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : exit_wrong_call;
  }
  // Searched from the end: a parent is listed before its subcommands, and the innermost one must run.
  const auto chosen = std::find_if(entries.rbegin(), entries.rend(),
                                   [&](const CommandEntry& each) { return apps.at(each.name)->parsed(); });
  if (dashes != end) parse_trailing_arguments({dashes + 1, end}, *chosen);
  {
    const TableStyle plain;
    const TableStyle& asked = session;
    const CommandOutput output(session.json ? plain : asked);
    chosen->command->run(session);
  }
  return std::fflush(stdout) == 0 ? 0 : exit_failure;
}

}  // namespace
}  // namespace sadvise::command

int main(int argc, char** argv) {
  using namespace sadvise::command;
  try {
    return run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "sadvise: " << sadvise::printable(error.what()) << '\n';
    return dynamic_cast<const UsageError*>(&error) != nullptr ? exit_wrong_call : exit_failure;
  }
}
