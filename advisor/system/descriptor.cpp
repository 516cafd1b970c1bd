#include "advisor/system/descriptor.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <system_error>
#include <utility>

#include "models/core/error.hpp"

namespace sadvise {

void check_system(bool succeeded, std::string_view action) {
  if (succeeded) return;
  throw Error(fmt::format("cannot {}: {}", action, std::generic_category().message(errno)),
              Fault::unavailable);
}

Descriptor::Descriptor(int descriptor, std::string_view action) : descriptor_(descriptor) {
  check_system(descriptor >= 0, action);
}

Descriptor::Descriptor(Descriptor&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), unread_(std::move(other.unread_)) {}

Descriptor::~Descriptor() {
  if (descriptor_ >= 0) close(descriptor_);
}

void Descriptor::write_all(std::string_view bytes, std::string_view action) const {
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(descriptor_, bytes.data(), bytes.size()));
    check_system(written >= 0, action);
    bytes.remove_prefix(written);
  }
}

bool Descriptor::read_block() {
  std::array<char, 4096> block{};
  const ssize_t count = TEMP_FAILURE_RETRY(read(descriptor_, block.data(), block.size()));
  if (count > 0) unread_.append(block.data(), count);
  return count > 0;
}

bool Descriptor::await_line(std::chrono::steady_clock::time_point deadline) {
  while (unread_.find('\n') == std::string::npos) {
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
    pollfd input{descriptor_, POLLIN, 0};
    const int ready = poll(&input, 1, static_cast<int>(std::clamp<std::int64_t>(left.count(), 0, INT_MAX)));
    if (ready < 0 && errno == EINTR) continue;
    if (ready <= 0) return false;
    if (!read_block()) break;
  }
  return true;
}

std::optional<std::string> Descriptor::read_line() {
  std::size_t end = 0;
  while ((end = unread_.find('\n')) == std::string::npos) {
    if (!read_block()) return std::nullopt;
  }
  std::string line = unread_.substr(0, end);
  unread_.erase(0, end + 1);
  return line;
}

}  // namespace sadvise
