#include "advisor/slurm/site_settings.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <string>

namespace sadvise::slurm {

std::optional<CallLimit> call_limit_in(std::string_view controller_parameters) {
  std::string parameters(controller_parameters);
  for (char& letter : parameters)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  if (parameters.find("rl_enable") == std::string::npos) return std::nullopt;
  const auto number = [&](const std::string& key, std::uint32_t otherwise) {
    const std::size_t place = parameters.find(key + '=');
    if (place == std::string::npos) return otherwise;
    return std::max<std::uint32_t>(std::strtoul(&parameters[place + key.size() + 1], nullptr, 10), 1);
  };
  // The defaults are those of slurm.conf(5). A refill adds no more than the bucket holds.
  const std::uint32_t bucket = number("rl_bucket_size", 30);
  const std::chrono::microseconds period = std::chrono::seconds(number("rl_refill_period", 1));
  return CallLimit{bucket, period / std::min(number("rl_refill_rate", 2), bucket)};
}

}  // namespace sadvise::slurm
