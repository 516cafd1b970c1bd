#include "advisor/protocol/json.hpp"

#include "models/core/error.hpp"

namespace sadvise::protocol {

std::string dump(nlohmann::json object, bool indented) {
  object["schema"] = schema;
  return object.dump(indented ? 2 : -1, ' ', false, nlohmann::json::error_handler_t::replace);
}

void parse(std::string_view json, const std::function<void(const nlohmann::json&)>& convert) {
  try {
    convert(nlohmann::json::parse(json));
  } catch (const nlohmann::json::exception& error) {
    throw Error(std::string("cannot read the message: ") + error.what());
  }
}

SADVISE_MESSAGE(Failure, error)
SADVISE_MESSAGE(Done, summary)

}  // namespace sadvise::protocol
