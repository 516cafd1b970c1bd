#include "advisor/formats/config/config.hpp"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <functional>
#include <set>

#include "advisor/formats/config/config_addresses.hpp"
#include "advisor/formats/config/words.hpp"
#include "advisor/formats/config/yaml_file.hpp"
#include "models/core/operations.hpp"

namespace sadvise {
namespace {

/// An Error that already names its line.
struct LocatedError : Error {
  explicit LocatedError(const Error& error) : Error(error) {}
};

std::string text(const YAML::Node& value) {
  if (!value.IsScalar() || value.Scalar().empty()) throw Error("expected one value");
  return value.Scalar();
}

bool flag(const YAML::Node& value) {
  bool result = false;
  if (!YAML::convert<bool>::decode(value, result)) throw Error("expected true or false");
  return result;
}

double number(const std::string& written, double least, double most) {
  const auto result = parse_number(written);
  if (!result || *result < least || *result > most)
    throw Error(fmt::format("expected a number from {} to {}", least, most));
  return *result;
}

/// A sequence, or one value with commas.
std::vector<std::string> list(const YAML::Node& value) {
  if (value.IsNull()) return {};
  if (!value.IsSequence()) return split_list(text(value));
  std::vector<std::string> items;
  for (const auto& item : value) items.push_back(text(item));
  return items;
}

std::filesystem::path absolute_path(const YAML::Node& value) {
  std::filesystem::path path = text(value);
  if (!path.is_absolute()) throw Error("expected an absolute path");
  return path;
}

void set_server(Config& config, const std::string& server) {
  const std::size_t colon = server.ends_with(']') ? std::string::npos : server.rfind(':');
  config.host = server.substr(0, colon);
  if (config.host.empty() || config.host.find_first_of("/@ ") != std::string::npos)
    throw Error("expected HOST:PORT");
  if (colon != std::string::npos)
    config.port = static_cast<std::uint16_t>(number(server.substr(colon + 1), 1, 65535));
}

const std::map<std::string, bool Policy::*> policy_switches{{"placement", &Policy::placement},
                                                            {"suspect_tier", &Policy::suspect_tier},
                                                            {"rank_order", &Policy::rank_order},
                                                            {"hints", &Policy::hints}};

bool set_policy(Policy& policy, const std::string& key, const YAML::Node& value) {
  if (const auto found = policy_switches.find(key); found != policy_switches.end()) {
    policy.*found->second = flag(value);
  } else if (key == "mode") {
    policy.mode = parse_named<Mode>(lower_case(text(value)));
  } else if (key == "preload") {
    policy.preload = parse_named<Preloading>(lower_case(text(value)));
  } else if (key == "advise") {
    policy.advise.clear();
    for (const std::string& word : list(value)) policy.advise += word + ',';
    read_words(policy.advise);
  } else {
    return false;
  }
  return true;
}

bool set_network(NetworkDefaults& network, const std::string& key, const YAML::Node& value) {
  static const std::map<std::string, double NetworkDefaults::*> figures{
      {"latency_us", &NetworkDefaults::latency_us},
      {"node_mb_s", &NetworkDefaults::node_mb_s},
      {"uplink_mb_s", &NetworkDefaults::uplink_mb_s}};
  const auto found = figures.find(key);
  if (found != figures.end()) network.*found->second = number(text(value), 0.001, 1e9);
  return found != figures.end();
}

bool set_routine_probing(RoutineProbing& probing, const std::string& key, const YAML::Node& value) {
  static const std::map<std::string, std::string RoutineProbing::*> names{
      {"partition", &RoutineProbing::partition},
      {"account", &RoutineProbing::account},
      {"qos", &RoutineProbing::qos}};
  if (const auto found = names.find(key); found != names.end()) {
    probing.*found->second = text(value);
  } else if (key == "node_minutes_per_day") {
    probing.node_minutes_per_day = number(text(value), 0, 1e6);
  } else if (key == "nodes_per_job") {
    probing.nodes_per_job = static_cast<std::uint32_t>(number(text(value), 3, 64));
  } else if (key == "fresh_days") {
    probing.fresh_days = number(text(value), 0, 3650);
  } else {
    return false;
  }
  return true;
}

void check_budget(const RoutineProbing& probing) {
  const std::uint32_t one_job = probing.nodes_per_job * routine_probe_minutes;
  if (probing.node_minutes_per_day > 0 && probing.node_minutes_per_day < one_job)
    throw Error(
        fmt::format("node_minutes_per_day must be 0, or at least the {} that one job may take", one_job));
}

class ConfigReader {
 public:
  explicit ConfigReader(const TextFile& file) : file_(file) {}

  Config read() {
    const YAML::Node document = load_yaml(file_);
    for_each(document,
             [&](const std::string& key, const YAML::Node& value) { return set(lower_case(key), value); });
    // Last, since a partition starts from the site's settings wherever in the file those stand.
    for_each(partitions_, [&](const std::string& name, const YAML::Node& overrides) {
      Policy& policy = config_.partitions[name] = config_.policy;
      for_each(overrides, [&](const std::string& key, const YAML::Node& value) {
        return set_policy(policy, lower_case(key), value);
      });
      return true;
    });
    config_.origin = file_.name;
    return config_;
  }

 private:
  /// `take` returns whether it knows the key.
  void for_each(const YAML::Node& map,
                const std::function<bool(const std::string&, const YAML::Node&)>& take) const {
    if (map.IsNull()) return;
    if (!map.IsMap()) throw LocatedError(error_at(file_, map.Mark().line + 1, "expected 'key: value' here"));
    std::set<std::string> seen;
    for (const auto& entry : map) {
      const std::string& key = entry.first.Scalar();
      try {
        if (!seen.insert(key).second) throw Error("the key is given twice");
        if (!take(key, entry.second)) throw Error("unknown key; see sadvise.yaml(5)");
      } catch (const LocatedError&) {
        throw;
      } catch (const Error& error) {
        throw LocatedError(
            error_at(file_, entry.first.Mark().line + 1, fmt::format("{}: {}", key, error.what())));
      }
    }
  }

  bool set(const std::string& key, const YAML::Node& value) {
    if (key == "server") {
      set_server(config_, text(value));
    } else if (key == "user") {
      config_.user = text(value);
    } else if (key == "database") {
      config_.database = absolute_path(value);
    } else if (key == "hints_directory") {
      if (!value.IsNull()) config_.hints_directory = absolute_path(value);
    } else if (key == "control_percent") {
      config_.control_percent = number(text(value), 0, 100);
    } else if (key == "select_deadline_ms") {
      config_.select_deadline = std::chrono::milliseconds(static_cast<int>(number(text(value), 1, 100)));
    } else if (key == "deadline_ms") {
      config_.deadline = std::chrono::milliseconds(static_cast<int>(number(text(value), 10, 5000)));
    } else if (key == "exclude_users") {
      config_.exclude_users = list(value);
    } else if (key == "exclude_accounts") {
      config_.exclude_accounts = list(value);
    } else if (key == "mpi") {
      config_.mpi = list(value);
    } else if (key == "mpi_modules") {
      for_each(value, [&](const std::string& name, const YAML::Node& library) {
        config_.mpi_modules[name] = text(library);
        return true;
      });
    } else if (key == "network") {
      for_each(value, [&](const std::string& name, const YAML::Node& figure) {
        return set_network(config_.network, lower_case(name), figure);
      });
    } else if (key == "routing") {
      config_.routing.method = parse_named<RoutingMethod>(lower_case(text(value)));
    } else if (key == "routing_root") {
      config_.routing.root = text(value);
    } else if (key == "congestion") {
      config_.routing.congestion = parse_named<CongestionModel>(lower_case(text(value)));
    } else if (key == "reader_group") {
      config_.reader_group = text(value);
    } else if (key == "admin_group") {
      config_.admin_group = text(value);
    } else if (key == "metrics") {
      config_.metrics = flag(value);
    } else if (key == "routine_probing") {
      for_each(value, [&](const std::string& name, const YAML::Node& setting) {
        return set_routine_probing(config_.routine_probing, lower_case(name), setting);
      });
      check_budget(config_.routine_probing);
    } else if (key == "partitions") {
      partitions_.reset(value);
    } else {
      return set_policy(config_.policy, key, value);
    }
    return true;
  }

  const TextFile& file_;
  Config config_;
  YAML::Node partitions_;
};

}  // namespace

Policy Config::policy_for(const std::string& partition_names) const {
  std::optional<Policy> strictest;
  for (const std::string& name : split_list(partition_names)) {
    const Policy& own = partitions.contains(name) ? partitions.at(name) : policy;
    if (!strictest) strictest = own;
    strictest->mode = std::min(strictest->mode, own.mode);
    strictest->preload = std::min(strictest->preload, own.preload);
    for (const auto& [key, allows] : policy_switches) *strictest.*allows = *strictest.*allows && own.*allows;
    if (strictest->advise != own.advise)
      strictest->advise = read_words(strictest->advise + ',' + own.advise).off ? "off" : "exact";
  }
  return strictest.value_or(policy);
}

bool Config::off_everywhere() const {
  return policy.mode == Mode::off &&
         std::ranges::all_of(partitions, [](const auto& entry) { return entry.second.mode == Mode::off; });
}

std::string Config::describe_modes() const {
  std::string text = fmt::format("in mode {}", name_of(policy.mode));
  for (const auto& [name, own] : partitions) {
    if (own.mode != policy.mode) text += fmt::format(", and partition {} in {}", name, name_of(own.mode));
  }
  return text;
}

Config read_config(const TextFile& file) {
  try {
    return ConfigReader(file).read();
  } catch (const YAML::Exception& error) {
    throw error_at(file, std::max(error.mark.line, 0) + 1, error.msg);
  }
}

Config load_config(const std::string& given) {
  const std::optional<std::string> path = find_config(given);
  return path ? read_config(read_text_file(*path)) : Config{};
}

std::filesystem::path installed_path(const std::string& relative_path) {
  const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const bool in_libexec = folder.parent_path().filename() == "libexec";
  return (in_libexec ? folder.parent_path() : folder).parent_path() / relative_path;
}

}  // namespace sadvise
