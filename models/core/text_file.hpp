#pragma once

#include <string>

namespace sadvise {

/// A file's content, with the name to give in messages.
struct TextFile {
  std::string name;
  std::string content;
};

}  // namespace sadvise
