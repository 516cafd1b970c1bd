#pragma once

#include <string>
#include <string_view>

#include "models/core/wishes.hpp"

namespace sadvise {

/// Applies the words of `--advise` to `wishes`. A level overrides an `off` that is already there, but not one
/// among its own words. An unknown word is an Error.
Wishes read_words(std::string_view words, Wishes wishes = {});

std::string write_words(const Wishes& wishes);

}  // namespace sadvise
