#include "plugin/helper/helper_input.hpp"

#include <algorithm>

#include "advisor/formats/text/text.hpp"

namespace sadvise::helper {
namespace {

std::pair<std::string, std::string> key_and_value(std::string_view record) {
  const std::string_view key = record.substr(0, record.find('='));
  return {std::string(key), std::string(record.substr(std::min(key.size() + 1, record.size())))};
}

}  // namespace

HelperInput::HelperInput(std::string_view records) {
  for (std::size_t end = 0; (end = records.find('\0')) != std::string_view::npos;
       records.remove_prefix(end + 1)) {
    auto [key, value] = key_and_value(records.substr(0, end));
    if (key == "option") {
      options_.insert(key_and_value(value));
    } else if (key == "variable") {
      variables_.insert(key_and_value(value));
    } else {
      values_[key].push_back(std::move(value));
    }
  }
}

std::vector<std::string> HelperInput::all(const std::string& key) const {
  const auto found = values_.find(key);
  return found == values_.end() ? std::vector<std::string>{} : found->second;
}

const std::string& HelperInput::text(const std::string& key) const {
  const auto found = values_.find(key);
  if (found == values_.end()) throw Error("the plugin did not give the helper its " + key);
  return found->second.front();
}

std::uint64_t HelperInput::number(const std::string& key) const { return parse_count(text(key)).value(); }

std::string HelperInput::variable(const std::string& name) const {
  const auto found = variables_.find(name);
  return found == variables_.end() ? "" : found->second;
}

std::vector<std::string> HelperInput::words() const {
  const std::string at_submission = variable("SLURM_SPANK_SADVISE_WORDS");
  std::vector<std::string> sources = split_list(at_submission, ';');
  // The first source is $SADVISE as it was at submission, which the job's --advise overrode. The present
  // $SADVISE counts only if it has changed since.
  if (variable("SADVISE") != at_submission.substr(0, at_submission.find(';')))
    sources.push_back(variable("SADVISE"));
  std::ranges::copy(all("words"), std::back_inserter(sources));
  return sources;
}

}  // namespace sadvise::helper
