#pragma once

#include <nlohmann/json.hpp>

#include <optional>

#include "advisor/protocol/codec.hpp"
#include "models/core/decision.hpp"
#include "models/core/text_file.hpp"

// The JSON library is slow to compile, so only sources that define messages include this header.

/// Maps a struct to an object with the named fields. It must stand in the struct's namespace.
#define SADVISE_FIELDS(Type, ...) NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Type, __VA_ARGS__)

/// Defines encode and decode for a type that has its mapping, before the unit's first use of them. They have
/// no general definition: in a unity unit it would also be instantiated for the messages of the neighbouring
/// sources, whose mappings are not visible there.
#define SADVISE_CODEC(Type)                                      \
  template <>                                                    \
  std::string encode<Type>(const Type& message, bool indented) { \
    return dump(message, indented);                              \
  }                                                              \
  template <>                                                    \
  Type decode<Type>(std::string_view json) {                     \
    return parse_as<Type>(json);                                 \
  }

/// As SADVISE_FIELDS, for a struct that is sent whole.
#define SADVISE_MESSAGE(Type, ...)  \
  SADVISE_FIELDS(Type, __VA_ARGS__) \
  SADVISE_CODEC(Type)

template <class Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
  static void to_json(json& out, const std::optional<Value>& value) { out = value ? json(*value) : json(); }
  static void from_json(const json& in, std::optional<Value>& value) {
    value = in.is_null() ? std::nullopt : std::optional(in.get<Value>());
  }
};

template <sadvise::NamedEnum Enum>
struct nlohmann::adl_serializer<Enum> {
  static void to_json(json& out, Enum value) { out = sadvise::name_of(value); }
  static void from_json(const json& in, Enum& value) {
    value = sadvise::parse_named<Enum>(in.get<std::string>());
  }
};

namespace sadvise {

SADVISE_FIELDS(Estimate, value, uncertainty)
SADVISE_FIELDS(Reason, code, text)
SADVISE_FIELDS(Advice, action, reason)
SADVISE_FIELDS(TextFile, name, content)

}  // namespace sadvise

namespace sadvise::protocol {

std::string dump(nlohmann::json object, bool indented);

/// Parses an object and hands it to `convert`.
void parse(std::string_view json, const std::function<void(const nlohmann::json&)>& convert);

template <class Message>
Message parse_as(std::string_view json) {
  Message message;
  parse(json, [&](const nlohmann::json& object) { object.get_to(message); });
  return message;
}

}  // namespace sadvise::protocol
