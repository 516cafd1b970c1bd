#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace sadvise::helper {

/// What the plugin knows of the job: KEY=VALUE records, each ended by a zero byte.
class HelperInput {
 public:
  explicit HelperInput(std::string_view records);

  std::vector<std::string> all(const std::string& key) const;
  /// A missing key is an Error.
  const std::string& text(const std::string& key) const;
  std::uint64_t number(const std::string& key) const;

  /// Slurm's options that the user set, by long name.
  const std::map<std::string, std::string>& options() const { return options_; }

  /// The job's environment. The helper has none of its own.
  const std::map<std::string, std::string>& variables() const { return variables_; }
  /// Empty if it is not set.
  std::string variable(const std::string& name) const;

  /// The sources of the user's words, weakest first: the job's, $SADVISE, and this command's own --advise.
  std::vector<std::string> words() const;

 private:
  std::map<std::string, std::vector<std::string>> values_;
  std::map<std::string, std::string> options_;
  std::map<std::string, std::string> variables_;
};

}  // namespace sadvise::helper
