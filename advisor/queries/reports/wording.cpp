#include "advisor/queries/reports/wording.hpp"

#include <fmt/core.h>

#include "models/core/plural.hpp"

namespace sadvise::queries {

void print_complete_from(std::optional<UnixTime> time) {
  if (time)
    print_field("Left out",
                fmt::format("most runs before {}; for those, give that time as --endtime", as_time(time)));
}

Row workload_row(const WorkloadKey& key, const Row& rest) {
  Row row{key.user.empty() ? no_value : key.user, label_of(key), std::to_string(key.nodes),
          key.tasks == 0 ? no_value : std::to_string(key.tasks)};
  row.insert(row.end(), rest.begin(), rest.end());
  return row;
}

std::string label_of(const WorkloadKey& key) {
  if (!key.tag.empty()) return "tag=" + key.tag;
  return key.program.empty() || key.program == key.name ? key.name : key.name + ":" + key.program;
}

std::string note_on(const protocol::WorkloadRow& row) {
  if (row.kind == WorkloadKind::mixed) return "one name covers different work; tag it";
  if (row.kind == WorkloadKind::fills_time_limit) return "mostly fills its time limit";
  if (row.shifts.empty()) return "";
  return fmt::format("{} since {}", as_factor(row.shifts.back().ratio), as_time(row.shifts.back().at));
}

std::string describe(BenefitFinding finding) {
  constexpr std::array findings{"not enough data", "no clear difference", "a gain", "a loss"};
  return findings.at(static_cast<std::size_t>(finding));
}

std::string describe(const ArmCounts& arm) {
  return fmt::format("{}, of which {} compared and {} unfinished", quantity(arm.runs, "run"), arm.compared,
                     arm.unfinished);
}

}  // namespace sadvise::queries
