#include "advisor/protocol/node_check.hpp"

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
#include "advisor/command/network/port_check.hpp"
#include "advisor/formats/measurements/verdicts_file.hpp"
#include "advisor/formats/text/table.hpp"
#include "advisor/system/files.hpp"
#include "models/network/graph/host_names.hpp"

namespace sadvise::command {
namespace {

std::string own_node_name() {
  if (const char* const name = std::getenv("SLURMD_NODENAME")) return name;
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), HOST_NAME_MAX);
  return std::string(short_host_name(host.data()));
}

/// NHC gives a check five seconds, and drains the node if it takes longer. A shared disk can hang for ever,
/// and so can an adapter's driver. `work` may outlive its caller, and so must own what it uses.
template <class Work>
auto within(std::chrono::milliseconds limit, const std::string& otherwise, Work work) {
  std::packaged_task<decltype(work())()> task(std::move(work));
  auto result = task.get_future();
  std::thread(std::move(task)).detach();
  if (result.wait_for(limit) == std::future_status::timeout) throw Error(otherwise);
  return result.get();
}

/// Leaves only the node's own entry, if there is one, under the name that was asked for.
Verdicts only_of(const std::string& node, Verdicts verdicts) {
  std::vector<Verdicts::Entry>& entries = verdicts.entries;
  const bool is_listed = std::ranges::count(entries, node, &Verdicts::Entry::node) > 0;
  std::erase_if(entries, [&](const Verdicts::Entry& each) {
    return is_listed ? each.node != node : !is_same_host(each.node, node);
  });
  if (entries.size() > 1) entries.clear();
  if (!entries.empty()) entries.front().node = node;
  return verdicts;
}

protocol::NodeVerdict verdict_on(const std::string& node, const Verdicts& own) {
  if (own.written_at == 0) return {node};
  if (own.entries.empty())
    return {node, Verdict::unknown, {}, own.written_at, "sadvise does not know this node"};
  const Verdicts::Entry& entry = own.entries.front();
  const std::string slowdown = entry.slowdown ? as_factor(entry.slowdown) + " the time of its peers, " : "";
  return {node, entry.verdict, entry.slowdown, own.written_at,
          fmt::format("{}as of {}", slowdown, as_time(own.written_at))};
}

/// Faults come first, since Slurm shows only the start of the reason for a drain.
void add_ports(std::vector<PortHealth> ports, protocol::NodeCheck& result) {
  std::string faults;
  for (const PortHealth& port : ports) {
    if (port.is_faulty) faults += fmt::format("port {} {}; ", port.name, port.finding);
    if (!port.is_faulty && !port.finding.empty())
      result.reason += fmt::format("; port {} {}", port.name, port.finding);
  }
  if (!faults.empty()) {
    result.reason = fmt::format("{}otherwise {}: {}", faults, name_of(result.verdict), result.reason);
    result.verdict = Verdict::suspect;
  }
  result.ports = std::move(ports);
}

/// If the verdicts cannot be read, the cached verdict is used, so that an outage neither drains nor resumes a
/// node.
class CheckNode final : public Command {
  std::vector<Option> options() override {
    return {{"name", "NAME", "The node (this one)", into(node_)},
            {"--strict", "", "Fail if the node is suspect", into(strict_)},
            {"--cache", "FILE", "Where the last verdict is kept (/run/sadvise-NAME.verdict), and FILE.ports",
             into(cache_)},
            {"--ports", "NAMES", "Judge only these ports, such as mlx5_0,eth1, or none (all that are in use)",
             into(ports_)},
            {"--reset-ports", "", "Take the ports as they are now for sound, after a repair or a change",
             into(port_check_.starts_afresh)},
            {"--sysfs", "FOLDER", "Where the ports are described (/sys)", into(sysfs_)}};
  }

  void run(Session& session) override {
    if (node_.empty()) node_ = own_node_name();
    if (cache_.empty()) cache_ = "/run/sadvise-" + node_ + ".verdict";
    std::string problem;
    const Verdicts own = find_verdict(session, problem);
    protocol::NodeCheck result{verdict_on(node_, own)};
    if (!problem.empty())
      result.reason = result.written_at ? fmt::format("{} ({})", result.reason, problem) : problem;
    check_ports(own.entries.empty() ? DumpedRates{} : own.entries.front().rates, result);

    const std::string line = fmt::format("{} is {}: {}", node_, name_of(result.verdict), result.reason);
    const bool fails = strict_ && result.verdict == Verdict::suspect;
    session.show(result, [&](const auto&) {
      if (!fails) print_line(line);
    });
    if (fails) throw Error(line);
  }

  Verdicts find_verdict(Session& session, std::string& problem) const {
    try {
      const auto& folder = session.config().hints_directory;
      if (!folder) throw Error("the configuration has no hints_directory");
      const std::filesystem::path path = *folder / verdicts_file_name;
      const TextFile file = within(std::chrono::seconds(2),
                                   fmt::format("cannot read {}: its disk does not answer", path.string()),
                                   [path] { return read_text_file(path); });
      Verdicts fresh = only_of(node_, read_verdicts(file));
      save_cached(fresh);
      // The daemon writes the file every ten minutes.
      constexpr UnixTime overdue_seconds = 1800;
      if (std::time(nullptr) - fresh.written_at > overdue_seconds)
        problem = "the daemon has stopped renewing this; run `sadvise doctor`";
      return fresh;
    } catch (const Error& error) {
      problem = error.what();
      return load_cached();
    }
  }

  void check_ports(const DumpedRates& dumped, protocol::NodeCheck& result) {
    // Asked about another node, it must not blame that for this host's ports.
    const bool is_own = is_same_host(node_, own_node_name()) || !ports_.empty() || !sysfs_.empty();
    if (!is_own || ports_ == "none") return;
    port_check_.names = split_list(ports_);
    port_check_.memory_file = cache_ + ".ports";
    if (!sysfs_.empty()) port_check_.sysfs = sysfs_;
    try {
      add_ports(within(std::chrono::milliseconds(1500), "a driver does not answer",
                       [check = port_check_, dumped] { return check.run(dumped); }),
                result);
    } catch (const Error& error) {
      result.reason += fmt::format("; the ports were not judged: {}", error.what());
    }
  }

  void save_cached(const Verdicts& own) const {
    try {
      replace_file(std::filesystem::absolute(cache_), write_verdicts(own), 0644);
    } catch (const Error&) {
      // By default only root can write the cache. A user who runs the check by hand does not need it.
    }
  }

  Verdicts load_cached() const {
    try {
      return only_of(node_, read_verdicts(read_text_file(cache_)));
    } catch (const Error&) {
      return {};
    }
  }

  std::string node_;
  std::string cache_;
  std::string ports_;
  std::string sysfs_;
  PortCheck port_check_;
  bool strict_ = false;
};

}  // namespace

std::shared_ptr<Command> node_check_command() { return std::make_shared<CheckNode>(); }

}  // namespace sadvise::command
