#pragma once

#include <string>
#include <string_view>

#include "models/core/advise_options.hpp"

namespace sadvise {

/// Applies the words of `--advise` to `wishes`. A level overrides an `off` that is already there, but not one
/// among its own words. An unknown word is an Error.
AdviseOptions read_words(std::string_view words, AdviseOptions advise_options = {});

std::string write_words(const AdviseOptions& advise_options);

}  // namespace sadvise
