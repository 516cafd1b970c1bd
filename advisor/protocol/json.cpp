#include "advisor/protocol/json.hpp"

#include "models/core/error.hpp"

namespace sadvise::protocol {
namespace {

constexpr int max_nesting = 32;

void check_nesting(std::string_view json) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t index = 0; index < json.size(); ++index) {
    const char letter = json[index];
    if (letter == '\\') ++index;
    if (letter == '"') in_string = !in_string;
    if (in_string) continue;
    if (letter == ']' || letter == '}') --depth;
    if ((letter == '[' || letter == '{') && ++depth > max_nesting)
      throw Error("cannot read the message: it is nested more than " + std::to_string(max_nesting) + " deep");
  }
}

}  // namespace

std::string dump(nlohmann::json object, bool indented) {
  object["schema"] = schema;
  return object.dump(indented ? 2 : -1, ' ', false, nlohmann::json::error_handler_t::replace);
}

void parse(std::string_view json, const std::function<void(const nlohmann::json&)>& convert) {
  check_nesting(json);
  try {
    convert(nlohmann::json::parse(json));
  } catch (const nlohmann::json::exception& error) {
    throw Error(std::string("cannot read the message: ") + error.what());
  }
}

SADVISE_MESSAGE(Failure, error)
SADVISE_MESSAGE(Done, summary)

}  // namespace sadvise::protocol
