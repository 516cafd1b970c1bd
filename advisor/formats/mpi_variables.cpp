#include "advisor/formats/mpi_variables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "models/schedules/catalogue.hpp"

namespace sadvise {
namespace {

constexpr std::string_view mca_prefix = "OMPI_MCA_";
constexpr const char* use_rules = "OMPI_MCA_coll_tuned_use_dynamic_rules";

std::string mpich_variable(Collective collective) {
  std::string name(name_of(collective));
  std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::toupper(letter); });
  return fmt::format("MPIR_CVAR_{}_INTRA_ALGORITHM", name);
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool is_tuning_parameter(std::string_view name, std::string_view value) {
  // Sites often switch a vendor's component off, which leaves `tuned` in charge.
  if (name == "coll") {
    return !value.empty() && (!value.starts_with('^') || contains(value, "tuned") || contains(value, "han"));
  }
  if (name == "coll_hcoll_enable" || name == "coll_ucc_enable" || name == "coll_fca_enable")
    return value != "0" && lower_case(value) != "false";
  // These name further files, which may hold anything.
  if (name == "mca_base_param_files" || name == "mca_param_files" || name == "mca_base_param_file_prefix" ||
      name == "mca_base_envar_file_prefix")
    return true;
  return name.starts_with("coll_") && !name.ends_with("_verbose");
}

}  // namespace

MpiVariables openmpi_variables(const std::string& rules_path) {
  return {{use_rules, "1"}, {"OMPI_MCA_coll_tuned_dynamic_rules_filename", rules_path}};
}

MpiVariables mpich_variables(std::span<const Hint> hints) {
  MpiVariables variables;
  for (const Hint& hint : hints) variables[mpich_variable(hint.collective)] = hint.rules.front().algorithm;
  return variables;
}

MpiVariables forcing_variables(const Timing& timing) {
  if (timing.algorithm == default_algorithm) return {};
  const Algorithm& algorithm = parse_algorithm(timing.library, timing.collective, timing.algorithm);
  if (!is_openmpi(timing.library)) return {{mpich_variable(timing.collective), timing.algorithm}};
  const std::string name = fmt::format("{}coll_tuned_{}_algorithm", mca_prefix, name_of(timing.collective));
  MpiVariables variables{{use_rules, "1"}, {name, std::to_string(algorithm.number)}};
  if (algorithm.segments) variables[name + "_segmentsize"] = std::to_string(timing.segment_bytes);
  return variables;
}

bool tunes_collectives(std::string_view variable, std::string_view value) {
  if (variable.starts_with(mca_prefix)) return is_tuning_parameter(variable.substr(mca_prefix.size()), value);
  // MPICH reads each of its variables under all three prefixes.
  if (!variable.starts_with("MPIR_CVAR_") && !variable.starts_with("MPIR_PARAM_") &&
      !variable.starts_with("MPICH_"))
    return false;
  const std::string name = lower_case(variable);
  return contains(name, "_coll") || std::ranges::any_of(all_collectives, [&](Collective collective) {
           return contains(name, name_of(collective));
         });
}

std::optional<std::string> find_collective_tuning(const TextFile& mca_file) {
  for (const Line& line : lines_of(mca_file)) {
    // A line is "NAME = VALUE" or, in a file for `mpirun --tune`, options such as "--mca NAME VALUE".
    std::string text(line.text.substr(0, line.text.find('#')));
    std::ranges::replace_if(
        text,
        [](char letter) {
          return contains("=\t\"'", {&letter, 1});
        },
        ' ');
    const std::vector<std::string> words = split_list(text, ' ');
    for (std::size_t index = 0; index + 1 < words.size(); ++index) {
      if (index > 0 && !words[index - 1].starts_with('-')) continue;
      const std::string& name = words[index];
      const std::string value =
          index > 0 ? words[index + 1] : fmt::format("{}", fmt::join(words.begin() + 1, words.end(), ""));
      if (is_tuning_parameter(name, value) || tunes_collectives(name, value)) return name;
    }
  }
  return std::nullopt;
}

}  // namespace sadvise
