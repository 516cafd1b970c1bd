#include "plugin/spank/session.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "plugin/spank/inherited.hpp"
#include "plugin/spank/spank.hpp"

namespace sadvise::plugin {
namespace {

Answer parse(std::string_view output) {
  Answer answer;
  for (std::size_t end = 0; (end = output.find('\n')) != std::string_view::npos;
       output.remove_prefix(end + 1)) {
    const std::string_view line = output.substr(0, end);
    const std::string_view word = line.substr(0, line.find(' '));
    answer.lines.emplace_back(word, line.substr(std::min(word.size() + 1, line.size())));
  }
  return answer;
}

bool may_be_set(std::string_view name) {
  if (name.starts_with(marker_prefix)) name.remove_prefix(marker_prefix.size());
  return name == preload_variable || name == "ASAN_OPTIONS" || name.starts_with("SADVISE_MPI_") ||
         name == "OMPI_MCA_coll_tuned_use_dynamic_rules" || name == rules_variable ||
         (name.starts_with("MPIR_CVAR_") && name.ends_with("_INTRA_ALGORITHM"));
}

}  // namespace

void HelperInput::add(std::string_view key, std::string_view value) {
  records_.append(key).append("=").append(value) += '\0';
}

void HelperInput::add_all(std::string_view key, char* const* values) {
  for (; values != nullptr && *values != nullptr; ++values) add(key, *values);
}

std::vector<std::string> Answer::all(std::string_view word) const {
  std::vector<std::string> rests;
  for (const auto& [first, rest] : lines) {
    if (first == word) rests.push_back(rest);
  }
  return rests;
}

std::vector<Setting> Answer::settings() const {
  std::vector<Setting> allowed;
  for (const std::string& line : all("set")) {
    const std::size_t equals = line.find('=');
    const std::string name = line.substr(0, equals);
    if (equals != std::string::npos && may_be_set(name))
      allowed.push_back({name, line.substr(equals + 1), name == preload_variable});
  }
  return allowed;
}

std::optional<Answer> Session::ask(std::string_view event, HelperInput input) {
  if (failed_) return std::nullopt;
  const Clock::time_point started_at = Clock::now();
  input.add("event", event);
  input.add("question", questions_++);
  input.add("config", config_);
  // Both processes read the same monotonic clock, so the helper's own start counts too.
  input.add("counted_from_ns", std::chrono::nanoseconds((started_at - spent_).time_since_epoch()).count());
  for (const std::string& words : words_) input.add("words", words);

  const Answer answer = parse(run_helper(input.records()).value_or(""));
  spent_ += Clock::now() - started_at;
  failed_ = answer.all("done").empty();
  std::vector<std::string> messages = answer.all("say");
  if (failed_ && messages.empty() && says_verbose())
    messages.emplace_back(
        "no advice: the helper sadvise-ask did not answer in time; this host may be overloaded");
  for (const std::string& message : messages) messages_.append(messages_.empty() ? "" : "; ").append(message);
  return failed_ ? std::nullopt : std::optional(answer);
}

void Session::report(std::string_view event, HelperInput input) {
  const std::string earlier = messages_;
  ask(event, std::move(input));
  messages_ = earlier;
}

/// A rough search for the word `verbose`, for when the helper, which parses the words properly, has not
/// answered.
bool Session::says_verbose() const {
  const auto has_word = [](const char* words) {
    return words != nullptr && strcasestr(words, "verbose") != nullptr;
  };
  return has_word(std::getenv("SADVISE")) || has_word(std::getenv("SLURM_SPANK_SADVISE_WORDS")) ||
         std::ranges::any_of(words_, has_word, &std::string::c_str);
}

void Session::print_messages() {
  if (!messages_.empty()) slurm_info("sadvise: %s", std::exchange(messages_, {}).c_str());
}

Session& session() {
  static auto* const only = new Session;
  return *only;
}

}  // namespace sadvise::plugin
