#include "advisor/command/history/sorted_texts.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "advisor/system/descriptor.hpp"
#include "models/core/error.hpp"

namespace sadvise::command {

void SortedTexts::add_batch(std::vector<Entry> batch) {
  if (batch.empty()) return;
  if (!last_batch_.empty()) store_last_batch();
  last_batch_ = std::move(batch);
  std::ranges::stable_sort(last_batch_, {}, &Entry::time);
}

void SortedTexts::store_last_batch() {
  const char* const folder = std::getenv("TMPDIR");
  std::string path = std::filesystem::path(folder != nullptr ? folder : "/tmp") / "sadvise-XXXXXX";
  const std::string action = "write the temporary file " + path + " (TMPDIR names its folder)";
  if (!file_.is_open()) {
    const Descriptor created(mkostemp(path.data(), O_CLOEXEC), action);
    file_.open(path, std::ios::in | std::ios::out | std::ios::binary);
    unlink(path.c_str());
  }
  stored_.push_back({file_.tellp(), last_batch_.size()});
  for (const auto& [time, text] : last_batch_) file_ << time << ' ' << text.size() << ' ' << text;
  check_system(file_.flush().good(), action);
}

SortedTexts::Entry SortedTexts::take_from(std::size_t batch) {
  if (batch == stored_.size()) return std::move(last_batch_[taken_from_last_++]);
  Remainder& rest = stored_[batch];
  // A seek empties the stream's buffer, and mostly the next text follows the last.
  if (file_.tellg() != rest.offset) file_.seekg(rest.offset);
  Entry entry;
  std::size_t size = 0;
  (file_ >> entry.time >> size).ignore();
  entry.text.resize(size);
  check_system(file_.read(entry.text.data(), std::ssize(entry.text)).good(), "read a temporary file");
  rest = {file_.tellg(), rest.entries - 1};
  return entry;
}

void SortedTexts::for_each(const std::function<void(const std::string&)>& visit) {
  // The next text of each batch, by its time and the batch.
  std::map<std::pair<UnixTime, std::size_t>, std::string> heads;
  const auto advance = [&](std::size_t batch) {
    if (batch == stored_.size() ? taken_from_last_ == last_batch_.size() : stored_[batch].entries == 0)
      return;
    Entry entry = take_from(batch);
    heads.emplace(std::pair(entry.time, batch), std::move(entry.text));
  };
  for (std::size_t batch = 0; batch <= stored_.size(); ++batch) advance(batch);
  while (!heads.empty()) {
    const auto head = heads.extract(heads.begin());
    visit(head.mapped());
    advance(head.key().second);
  }
}

}  // namespace sadvise::command
