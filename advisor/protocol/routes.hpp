#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "advisor/protocol/codec.hpp"

namespace sadvise::protocol {

/// Who may send a request.
enum class Access {
  anyone,
  /// It changes nothing, but shows more than a user's own jobs.
  reader,
  admin,
  /// An admin's request that brings data, and so may create a database file.
  import,
  /// Anyone's job, through the plugin. Only the daemon serves these.
  job
};

inline bool needs_admin(Access access) { return access == Access::admin || access == Access::import; }

/// "import links" for "/v1/import/links".
inline std::string request_name(std::string_view path) {
  std::string words(path.substr(std::string_view("/v1/").size()));
  std::ranges::replace(words, '/', ' ');
  return words;
}

struct Answer {
  std::string body;
  /// What the request changed, for the audit. Plans and reports change nothing.
  std::optional<std::string> change;
};

/// How one kind of request is answered. `Context` is all that its handler can reach.
template <class Context>
struct Route {
  std::string_view path;
  Access access = Access::admin;
  std::function<Answer(const std::string& body, const Context&)> answer;
};

/// An admin's request is audited if its reply has a `summary_of`.
template <class Request, class Context>
Route<Context> route(Access access, typename Request::Reply (*handler)(const Request&, const Context&)) {
  return {Request::path, access, [=](const std::string& body, const Context& context) {
            const typename Request::Reply reply = handler(decode<Request>(body), context);
            Answer answer{encode(reply)};
            if constexpr (requires { summary_of(reply); }) {
              if (needs_admin(access)) answer.change = summary_of(reply);
            }
            return answer;
          }};
}

/// Null if there is none.
template <class Context>
const Route<Context>* find_route(const std::vector<Route<Context>>& routes, std::string_view path) {
  const auto found = std::ranges::find(routes, path, &Route<Context>::path);
  return found == routes.end() ? nullptr : &*found;
}

}  // namespace sadvise::protocol
