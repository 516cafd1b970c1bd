#include "advisor/queries/faults/fault_wording.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "advisor/formats/text/table.hpp"

namespace sadvise::queries {

std::string describe_symptom(const protocol::FaultBrief& fault) {
  constexpr std::array words{"low bandwidth", "high latency", "slow runs", "time-outs", "failures"};
  static_assert(words.size() == names_of(Symptom{}).size());
  if (fault.symptom == Symptom::bandwidth && !fault.slowdown) return "no connection";
  std::string symptom = words.at(static_cast<std::size_t>(fault.symptom));
  return fault.slowdown ? symptom + ", " + as_factor(fault.slowdown) : symptom;
}

std::string describe_fault(const protocol::FaultBrief& fault) {
  return fmt::format("{} {} ({})", name_of(fault.kind), fault.name, describe_symptom(fault));
}

std::string list_faults_briefly(std::span<const protocol::FaultBrief> faults) {
  constexpr std::size_t max_named = 3;
  std::string text;
  for (const protocol::FaultBrief& fault : faults.first(std::min(faults.size(), max_named)))
    text += (text.empty() ? "" : ", ") + describe_fault(fault);
  return faults.size() > max_named ? fmt::format("{}, and {} more", text, faults.size() - max_named) : text;
}

std::string as_probability(double probability) {
  return fmt::format("{:.0f}%", 100 * std::min(probability, 0.99));
}

}  // namespace sadvise::queries
