#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <ctime>
#include <future>
#include <thread>

#include "advisor/command/command.hpp"
#include "advisor/formats/measurements/verdicts_file.hpp"
#include "advisor/formats/text/table.hpp"
#include "advisor/protocol/operations.hpp"
#include "advisor/system/files.hpp"

namespace sadvise::command {
namespace {

std::string own_node_name() {
  if (const char* const name = std::getenv("SLURMD_NODENAME")) return name;
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), HOST_NAME_MAX);
  const std::string name = host.data();
  return name.substr(0, name.find('.'));
}

/// NHC gives a check five seconds, and drains the node if it takes longer. A shared disk can hang for ever.
TextFile read_with_timeout(const std::filesystem::path& path) {
  std::packaged_task<TextFile()> reading([path] { return read_text_file(path); });
  std::future<TextFile> file = reading.get_future();
  std::thread(std::move(reading)).detach();
  if (file.wait_for(std::chrono::seconds(2)) == std::future_status::timeout)
    throw Error(fmt::format("cannot read {}: its disk does not answer", path.string()));
  return file.get();
}

protocol::NodeVerdict verdict_on(const std::string& node, const Verdicts& verdicts) {
  const auto entry = std::ranges::find(verdicts.entries, node, &Verdicts::Entry::node);
  if (entry == verdicts.entries.end())
    return {node, Verdict::unknown, {}, verdicts.written_at, "sadvise does not know this node"};
  const std::string slowdown = entry->slowdown ? as_factor(entry->slowdown) + " the time of its peers, " : "";
  return {node, entry->verdict, entry->slowdown, verdicts.written_at,
          fmt::format("{}as of {}", slowdown, as_time(verdicts.written_at))};
}

/// If the verdicts cannot be read, the cached verdict is used, so that an outage neither drains nor resumes a
/// node.
class CheckNode final : public Command {
  std::vector<Option> options() override {
    return {{"name", "NAME", "The node (this one)", into(node_)},
            {"--strict", "", "Fail if the node is suspect", into(strict_)},
            {"--cache", "FILE", "Where the last verdict is kept (/run/sadvise-NAME.verdict)", into(cache_)}};
  }

  void run(Session& session) override {
    if (node_.empty()) node_ = own_node_name();
    if (cache_.empty()) cache_ = "/run/sadvise-" + node_ + ".verdict";
    const protocol::NodeVerdict result = find_verdict(session);
    const std::string line = fmt::format("{} is {}: {}", node_, name_of(result.verdict), result.reason);
    const bool fails = strict_ && result.verdict == Verdict::suspect;
    session.show(result, [&](const auto&) {
      if (!fails) print_line(line);
    });
    if (fails) throw Error(line);
  }

  protocol::NodeVerdict find_verdict(Session& session) const {
    try {
      const auto& folder = session.config().hints_directory;
      if (!folder) throw Error("the configuration has no hints_directory");
      protocol::NodeVerdict fresh =
          verdict_on(node_, read_verdicts(read_with_timeout(*folder / verdicts_file_name)));
      save_cached(fresh);
      // The daemon writes the file every ten minutes.
      constexpr UnixTime overdue_seconds = 1800;
      if (std::time(nullptr) - fresh.written_at.value_or(0) > overdue_seconds)
        fresh.reason += " (the daemon has stopped renewing this; run `sadvise doctor`)";
      return fresh;
    } catch (const Error& error) {
      protocol::NodeVerdict last = load_cached();
      last.reason = last.written_at ? fmt::format("{} ({})", last.reason, error.what()) : error.what();
      return last;
    }
  }

  void save_cached(const protocol::NodeVerdict& result) const {
    try {
      replace_file(
          std::filesystem::absolute(cache_),
          write_verdicts({result.written_at.value_or(0), {{node_, result.verdict, result.slowdown}}}), 0644);
    } catch (const Error&) {
      // By default only root can write the cache. A user who runs the check by hand does not need it.
    }
  }

  protocol::NodeVerdict load_cached() const {
    try {
      return verdict_on(node_, read_verdicts(read_text_file(cache_)));
    } catch (const Error&) {
      return {node_};
    }
  }

  std::string node_;
  std::string cache_;
  bool strict_ = false;
};

}  // namespace

std::shared_ptr<Command> node_check_command() { return std::make_shared<CheckNode>(); }

}  // namespace sadvise::command
