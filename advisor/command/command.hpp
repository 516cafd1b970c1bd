#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "advisor/command/session.hpp"
#include "models/core/names.hpp"

namespace sadvise::command {

/// An option, or a positional argument if its name has no dash.
struct Option {
  using Parse = std::function<void(const std::string&)>;

  /// "-N,--nodelist"
  std::string names;
  /// What its value is called in the help. Empty for a flag.
  std::string value_name;
  std::string help;
  /// Called with the option's value. An Error from it is reported as a usage error.
  Parse parse;
  bool required = false;
  /// It takes all the arguments that follow `--`, one call each.
  bool repeated = false;
};

/// One subcommand. This interface hides CLI11, which parses the command line, since it is slow to compile.
class Command {
 public:
  virtual ~Command() = default;
  virtual std::vector<Option> options() = 0;
  virtual void run(Session& session) = 0;
};

struct CommandEntry {
  /// One word, or a group and a word, as in "import links".
  std::string name;
  std::string summary;
  std::shared_ptr<Command> command;
};

/// In the order of the help.
std::vector<CommandEntry> all_commands();

/// One for each report in advisor/queries/reports.
std::vector<CommandEntry> report_commands();

Option::Parse into(std::string& target);
Option::Parse into(bool& flag);
/// A whole number above 0.
Option::Parse into(std::uint64_t& target);

template <NamedEnum Enum>
Option::Parse into(Enum& target) {
  return [&target](const std::string& name) { target = parse_named<Enum>(lower_case(name)); };
}

template <class Value>
Option::Parse into(std::optional<Value>& target) {
  return [&target](const std::string& text) { into(target.emplace())(text); };
}

/// The name of an MPI library that takes hints.
Option::Parse into_library(std::optional<std::string>& target);

/// As sacct's -S and -E.
Option::Parse into_time(std::optional<UnixTime>& target);

/// "12.5%" or "12.5" gives 0.125. Anything but a number above 0 and at most `max_percent` is an Error.
double parse_percent(const std::string& text, double max_percent);

/// A number of bytes, with K, M or G for powers of 1024 as in Slurm.
std::uint64_t parse_bytes(const std::string& text);

}  // namespace sadvise::command
