#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "models/core/error.hpp"

// An enumeration gets its public spelling from a function `names_of(Enum)` beside it, which lists one name
// for each enumerator, in order. Files, the database and the wire hold these names, never the numbers.

namespace sadvise {

template <class Enum>
concept NamedEnum = requires(Enum value) {
  names_of(value);
};

template <NamedEnum Enum>
constexpr std::string_view name_of(Enum value) {
  return names_of(value).at(static_cast<std::size_t>(value));
}

template <NamedEnum Enum>
constexpr std::optional<Enum> find_named(std::string_view name) {
  constexpr auto names = names_of(Enum{});
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (name == names[index]) return static_cast<Enum>(index);
  }
  return std::nullopt;
}

/// Throws. It is not inline, since the preload reads this header and is built without exceptions.
[[noreturn]] void reject_name(std::string_view name, std::span<const char* const> known_names);

/// As find_named, but an unknown name is an Error that lists the known ones.
template <NamedEnum Enum>
Enum parse_named(std::string_view name) {
  if (const auto value = find_named<Enum>(name)) return *value;
  reject_name(name, names_of(Enum{}));
}

}  // namespace sadvise
