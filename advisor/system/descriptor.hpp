#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace sadvise {

/// Throws the Error "cannot ACTION: " with errno's text, unless `succeeded`.
void check_system(bool succeeded, std::string_view action);

/// Owns a file descriptor.
class Descriptor {
 public:
  /// Takes the result of a call such as open, and fails as check_system does if it is negative.
  Descriptor(int descriptor, std::string_view action);
  Descriptor(Descriptor&& other) noexcept;
  Descriptor& operator=(Descriptor&&) = delete;
  ~Descriptor();

  int get() const { return descriptor_; }

  void write_all(std::string_view bytes, std::string_view action) const;

  /// Blocks for the next whole line, and gives it without its end. Nothing at the end of the input.
  std::optional<std::string> read_line();

  /// Waits until read_line would not block, and returns false if the deadline comes first.
  bool await_line(std::chrono::steady_clock::time_point deadline);

 private:
  /// Returns false at the end of the input.
  bool read_block();

  int descriptor_;
  std::string unread_;
};

}  // namespace sadvise
