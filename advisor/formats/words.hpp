#pragma once

#include <string>
#include <string_view>

#include "models/core/wishes.hpp"

namespace sadvise {

/// Applies the words of `--advise` to `wishes`; a later word wins over an earlier one. An unknown word is an
/// Error.
Wishes read_words(std::string_view words, Wishes wishes = {});

std::string write_words(const Wishes& wishes);

}  // namespace sadvise
