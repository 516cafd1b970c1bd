#include <fmt/format.h>

#include <algorithm>

#include "advisor/command/command.hpp"
#include "advisor/formats/text/table.hpp"
#include "advisor/protocol/operations.hpp"

namespace sadvise::command {
namespace {

class CheckConfig final : public Command {
  std::vector<Option> options() override {
    return {{"file", "FILE", "The file (the one that is in use)", into(file_)}};
  }

  void run(Session& session) override {
    const std::string origin = file_.empty() ? session.config().origin : load_config(file_).origin;
    session.show(protocol::Done{origin.empty() ? "There is no configuration file, so the defaults apply."
                                               : origin + " is valid."});
  }

  std::string file_;
};

void print_settings(const protocol::SettingsInForce& settings) {
  const auto on_or_off = [](bool is_on) { return is_on ? "on" : "off"; };
  print_field("File", settings.file.empty() ? "none" : settings.file);
  print_field("Mode", fmt::format("{}{}", name_of(settings.mode),
                                  settings.excluded ? ", but these jobs are excluded" : ""));
  print_field("Placement", on_or_off(settings.placement));
  print_field("Tier", on_or_off(settings.suspect_tier));
  print_field("Rank order", on_or_off(settings.rank_order));
  print_field("Hints", on_or_off(settings.hints));
  print_field("Preload", settings.preload);
  print_field("Words", settings.advise);
}

class ShowConfig final : public Command {
  std::vector<Option> options() override {
    return {{"-r,--partition", "NAMES", "For jobs in these partitions", into(partition_)},
            {"-u,--user", "USER", "For this user's jobs", into(user_)},
            {"-A,--account", "NAME", "For this account's jobs", into(account_)}};
  }

  void run(Session& session) override {
    const Config& config = session.config();
    const Policy policy = config.policy_for(partition_);
    const bool excluded = std::ranges::count(config.exclude_users, user_) > 0 ||
                          std::ranges::count(config.exclude_accounts, lower_case(account_), lower_case) > 0;
    session.show(protocol::SettingsInForce{config.origin, policy.mode, policy.placement, policy.suspect_tier,
                                           policy.rank_order, policy.hints,
                                           fmt::format("{}", fmt::join(split_list(policy.advise), ",")),
                                           excluded, std::string(name_of(policy.preload))},
                 print_settings);
  }

  std::string partition_;
  std::string user_;
  std::string account_;
};

}  // namespace

std::shared_ptr<Command> config_check_command() { return std::make_shared<CheckConfig>(); }
std::shared_ptr<Command> config_show_command() { return std::make_shared<ShowConfig>(); }

}  // namespace sadvise::command
