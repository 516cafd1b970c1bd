#pragma once

#include <string>
#include <string_view>

#include "models/core/advise_options.hpp"

namespace sadvise {

/// Applies the comma-separated words of `--advise` on top of `advise_options`. A level cancels an `off` from
/// `advise_options`, but not one in `words`. An unknown word is an Error.
AdviseOptions read_words(std::string_view words, AdviseOptions advise_options = {});

std::string write_words(const AdviseOptions& advise_options);

}  // namespace sadvise
