#pragma once

#include <string>
#include <string_view>

namespace sadvise {

/// The fabric of a description such as "torus 8x8 nodes=4 failed=2", as `ibnetdiscover` would print it. The
/// same description always gives the same text. sadvise(1) has the grammar.
std::string generate_fabric(std::string_view description);

}  // namespace sadvise
