#include "advisor/protocol/json.hpp"

#include <fmt/core.h>

#include "models/core/control_characters.hpp"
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

/// Of one character in UTF-8, of at most three bytes.
unsigned code_point_of(std::string_view character) {
  unsigned code = static_cast<unsigned char>(character.front()) & (0xFFU >> character.size());
  for (const unsigned char byte : character.substr(1)) code = code << 6U | (byte & 0x3FU);
  return code;
}

/// JSON asks only for the characters below U+0020 to be escaped, but it is read in terminals too.
std::string with_controls_escaped(std::string json) {
  const auto may_be_control = [](unsigned char byte) { return byte >= 0x7F; };
  if (std::ranges::none_of(json, may_be_control)) return json;
  std::string escaped;
  for (std::string_view rest = json; !rest.empty();) {
    const std::size_t control = may_be_control(rest.front()) ? control_bytes_at_start(rest) : 0;
    if (control == 0) escaped += rest.front();
    if (control > 0) escaped += fmt::format("\\u{:04x}", code_point_of(rest.substr(0, control)));
    rest.remove_prefix(std::max<std::size_t>(control, 1));
  }
  return escaped;
}

}  // namespace

std::string dump(nlohmann::json object, bool indented) {
  object["schema"] = schema;
  return with_controls_escaped(
      object.dump(indented ? 2 : -1, ' ', false, nlohmann::json::error_handler_t::replace));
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
