#pragma once

#include <optional>
#include <string>
#include <vector>

#include "advisor/formats/config/config.hpp"
#include "advisor/formats/text/table.hpp"
#include "advisor/protocol/codec.hpp"

namespace sadvise::command {

/// A mistake in the command line. The command exits with status 2.
struct UsageError : Error {
  using Error::Error;
};

/// The options that every command takes, with the configuration and the connection that they select.
class Session : public TableStyle {
 public:
  std::string database_path;
  std::string config_path;
  bool json = false;

  const Config& config();

  /// For the commands that must work in an emergency. An invalid configuration then gives only a warning, and
  /// just `server`, `user` and `database` are read from it.
  void tolerate_wrong_config();

  /// The path given with --db, or else that of the daemon's database.
  std::filesystem::path database();

  /// Goes to the daemon, or with --db to the same handlers in this process.
  template <class Request>
  typename Request::Reply ask(const Request& request) {
    return protocol::call(transport(), request);
  }

  /// Prints the reply as JSON, or else has `for_people` print it.
  template <class Reply, class Print>
  void show(const Reply& reply, Print for_people) const {
    json ? print_raw(protocol::encode(reply, /*indented=*/true)) : for_people(reply);
  }
  void show(const protocol::Done& done) const;

  const protocol::Transport& transport();
  static void print_raw(const std::string& text);

 private:
  std::optional<Config> config_;
  protocol::Transport transport_;
};

}  // namespace sadvise::command
