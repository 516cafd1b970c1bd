#include "advisor/jobs/record/spool_reserve.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <tuple>
#include <utility>

namespace sadvise::jobs {
namespace {

/// The reserve file starts with a header line of this length, which holds the number of the newest event. The
/// events' lines follow, and a zero byte ends them.
constexpr std::size_t header_bytes = 21;

}  // namespace

SpoolReserve::SpoolReserve(std::filesystem::path path, std::size_t most_bytes)
    : path_(std::move(path)), most_bytes_(most_bytes) {
  allocate();
}

void SpoolReserve::allocate() {
  if (!file_) {
    const int descriptor = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (descriptor < 0) return;
    file_.emplace(descriptor, "open " + path_.string());
  }
  std::error_code failure;
  const std::uintmax_t free_bytes = std::filesystem::space(path_, failure).available;
  std::ignore = posix_fallocate(file_->get(), 0, static_cast<off_t>(std::min(most_bytes_, free_bytes / 16)));
  capacity_bytes_ = std::max<off_t>(lseek(file_->get(), 0, SEEK_END), 0);
}

void SpoolReserve::write_at(std::size_t offset, std::string_view bytes) const {
  if (file_) std::ignore = pwrite(file_->get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
}

SpoolReserve::Content SpoolReserve::read() const {
  Content content;
  std::ifstream file(path_);
  std::getline(file >> content.last_number >> std::ws, content.lines, '\0');
  return content;
}

void SpoolReserve::add(std::uint64_t number, std::string_view line) {
  if (number <= last_number_) return;
  last_number_ = number;
  may_have_content_ = true;
  if (header_bytes + line_bytes_ + line.size() < capacity_bytes_) {
    write_at(header_bytes + line_bytes_, std::string(line) + '\0');
    line_bytes_ += line.size();
  }
  write_at(0, fmt::format("{:{}}\n", number, header_bytes - 1));
}

void SpoolReserve::clear() {
  if (!std::exchange(may_have_content_, false)) return;
  write_at(0, std::string(capacity_bytes_, '\0'));
  line_bytes_ = 0;
  last_number_ = 0;
  allocate();
}

}  // namespace sadvise::jobs
