#include "advisor/command/session.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "advisor/command/with_progress_bar.hpp"
#include "advisor/formats/config/config_addresses.hpp"
#include "advisor/formats/text/table.hpp"
#include "advisor/http/client.hpp"
#include "advisor/queries/routes.hpp"
#include "advisor/system/accounts.hpp"

namespace sadvise::command {
namespace {

/// Shows a long request's progress on a terminal, unless the command does that itself.
protocol::Transport showing_progress(protocol::Transport transport) {
  return [transport = std::move(transport)](const std::string& path, const std::string& body) {
    const auto ask = [&] { return transport(path, body); };
    if (ProgressObserver::exists()) return ask();
    // An observer that shows nothing still keeps the request from timing out while it advances.
    return isatty(STDERR_FILENO) != 0 ? with_progress_bar("Working", ask) : in_stage(0, 1, ask);
  };
}

void print_notice(const std::string& line) { fmt::print(stderr, "sadvise: {}\n", printable(line)); }

}  // namespace

const Config& Session::config() {
  if (!config_) config_ = load_config(config_path);
  return *config_;
}

void Session::tolerate_wrong_config() {
  const std::optional<std::string> path = find_config(config_path);
  if (!path) return;
  const TextFile file = read_text_file(*path);
  try {
    config_ = read_config(file);
  } catch (const Error& error) {
    config_ = read_connection_settings(file);
    fmt::print(stderr, "sadvise: warning: {}\n", printable(error.what()));
  }
}

std::filesystem::path Session::database() {
  return database_path.empty() ? config().database.string() : database_path;
}

const protocol::Transport& Session::transport() {
  constexpr http::Limits limits{std::chrono::minutes(5), std::size_t{2} << 30U};
  if (transport_) return transport_;
  if (!database_path.empty())
    return transport_ = showing_progress(queries::open_in_process(database_path, config(), print_notice));
  try {
    return transport_ = showing_progress(
               http::connect_to({config().host, config().port, find_account(config().user).user_id}, limits));
  } catch (const Error& error) {
    if (!config_) throw;
    throw Error(
        fmt::format("cannot ask sadvised: {}. To work without the daemon, give --db FILE", error.what()));
  }
}

void Session::show(const protocol::Done& done) const {
  show(done, [](const protocol::Done& reply) {
    for (const std::string& line : split_list(reply.summary, '\n')) print_line(line);
  });
}

void Session::print_raw(const std::string& text) { fmt::print("{}\n", text); }

}  // namespace sadvise::command
