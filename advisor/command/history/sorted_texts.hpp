#pragma once

#include <cstdint>
#include <fstream>
#include <functional>
#include <string>
#include <vector>

#include "models/core/estimate.hpp"

namespace sadvise::command {

/// Sorts any number of texts by a time. All batches but the last wait in a nameless temporary file.
class SortedTexts {
 public:
  struct Entry {
    UnixTime time = 0;
    std::string text;
  };

  void add_batch(std::vector<Entry> batch);

  /// Texts of one time come in the order in which they were added. It may be called once.
  void for_each(const std::function<void(const std::string&)>& visit);

 private:
  /// What is left of one batch in the file.
  struct Remainder {
    std::streamoff offset = 0;
    std::size_t entries = 0;
  };

  void store_last_batch();
  Entry take_from(std::size_t batch);

  std::fstream file_;
  std::vector<Remainder> stored_;
  std::vector<Entry> last_batch_;
  std::size_t taken_from_last_ = 0;
};

}  // namespace sadvise::command
