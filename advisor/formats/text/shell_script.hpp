#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace sadvise {

/// A script's words, without its comments, quotes and operators.
std::vector<std::string> shell_words(std::string_view script);

/// The paths after `source` and `.`, with a leading ~ or variable replaced.
std::vector<std::string> files_sourced_by(std::string_view script,
                                          const std::map<std::string, std::string>& variables);

}  // namespace sadvise
