#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "plugin/spank/helper_process.hpp"

namespace sadvise::plugin {

/// What the helper is told: KEY=VALUE records, each ended by a zero byte. A key may repeat.
class HelperInput {
 public:
  void add(std::string_view key, std::string_view value);
  void add(std::string_view key, std::uint64_t value) { add(key, std::to_string(value)); }
  /// Each string of an array that ends with a null, such as an environment.
  void add_all(std::string_view key, char* const* values);

  const std::string& records() const { return records_; }

 private:
  std::string records_;
};

struct Setting {
  std::string name;
  std::string value;
  /// The user's own value stays, unless this one was built from it.
  bool overwrites = false;
};

/// What the helper said: lines of a word and the rest.
struct Answer {
  std::vector<std::pair<std::string, std::string>> lines;

  /// The rest of each line that starts with `word`.
  std::vector<std::string> all(std::string_view word) const;
  /// The variables of the `set` lines, but for any that is not one of sadvise's.
  std::vector<Setting> settings() const;
};

/// This process's questions to the helper. They share one deadline, and after one fails no other is asked, so
/// a process is never delayed by more than that deadline.
class Session {
 public:
  void set_config(std::string path) { config_ = std::move(path); }
  void add_words(const char* words) { words_.emplace_back(words == nullptr ? "" : words); }

  const std::vector<std::string>& words() const { return words_; }

  /// Nothing unless the helper gave a whole answer in time.
  std::optional<Answer> ask(std::string_view event, HelperInput input);

  /// As `ask`, for a message that brings no advice. Its failure is not told to the user.
  void report(std::string_view event, HelperInput input);

  /// Prints, as one line, what the helper has had to tell the user so far.
  void print_messages();

 private:
  bool says_verbose() const;

  std::string config_;
  std::vector<std::string> words_;
  Clock::duration spent_{};
  std::uint64_t questions_ = 0;
  bool failed_ = false;
  std::string messages_;
};

/// It is never destroyed, since Slurm calls hooks from atexit.
Session& session();

}  // namespace sadvise::plugin
