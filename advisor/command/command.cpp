#include "advisor/command/command.hpp"

#include <fmt/core.h>

#include <ctime>

#include "advisor/formats/config/time_option.hpp"
#include "advisor/mpi/libraries.hpp"

namespace sadvise::command {

Option::Parse into(std::string& target) {
  return [&target](const std::string& text) {
    // An empty value usually comes from an unset shell variable. As a filter it would silently select
    // everything.
    if (text.empty()) throw Error("the value is empty");
    target = text;
  };
}

Option::Parse into(bool& flag) {
  return [&flag](const std::string&) { flag = true; };
}

Option::Parse into(std::uint64_t& target) {
  return [&target](const std::string& text) {
    target = parse_count(text).value_or(0);
    if (target == 0) throw Error(fmt::format("'{}' is not a whole number above 0", text));
  };
}

Option::Parse into_library(std::optional<std::string>& target) {
  return [&target](const std::string& name) { target = mpi_library(lower_case(name)).name(); };
}

Option::Parse into_time(std::optional<UnixTime>& target) {
  return [&target](const std::string& text) { target = parse_time_option(text, std::time(nullptr)); };
}

double parse_percent(const std::string& text, double max_percent) {
  const double percent =
      parse_number(text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0))).value_or(0);
  if (percent > 0 && percent <= max_percent) return percent / 100;
  throw Error(fmt::format("'{}' is not a percentage above 0 and at most {:.0f}", text, max_percent));
}

std::uint64_t parse_bytes(const std::string& text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const auto count = parse_count(text.substr(0, digits));
  const std::string unit = lower_case(text.substr(digits));
  unsigned shift = 0;
  for (const std::string letter : {"", "k", "m", "g"}) {
    if (count && (unit == letter || unit == letter + "ib") && *count <= (UINT64_MAX >> shift))
      return *count << shift;
    shift += 10;
  }
  throw Error(fmt::format("'{}' is not a size such as 4096, 64K or 1M", text));
}

}  // namespace sadvise::command
