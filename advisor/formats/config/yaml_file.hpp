#pragma once

#include "advisor/formats/text/text.hpp"

namespace YAML {
class Node;
}

namespace sadvise {

/// The file's first document, whatever its line ends. Bad syntax is an Error that names its line, and also
/// its cause where that cannot be seen in an editor.
YAML::Node load_yaml(const TextFile& file);

}  // namespace sadvise
