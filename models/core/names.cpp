#include "models/core/names.hpp"

namespace sadvise {

void reject_name(std::string_view name, std::span<const char* const> known_names) {
  std::string message = "'" + std::string(name) + "' is not one of";
  const char* separator = " ";
  for (const char* const known : known_names) {
    message.append(separator).append(known);
    separator = ", ";
  }
  throw Error(message);
}

}  // namespace sadvise
