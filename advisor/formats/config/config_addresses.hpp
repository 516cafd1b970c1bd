#pragma once

#include "advisor/formats/config/config.hpp"

namespace sadvise {

/// `given`, else $SADVISE_CONF, else the installed file if there is one.
std::optional<std::string> find_config(const std::string& given);

/// Reads only `server`, `user` and `database`, whatever is wrong with the other lines.
Config read_connection_settings(const TextFile& file);

}  // namespace sadvise
