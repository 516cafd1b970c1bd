#pragma once

#include <functional>
#include <string>

#include "advisor/formats/text/figures.hpp"
#include "advisor/formats/text/table.hpp"
#include "advisor/queries/context.hpp"
#include "advisor/queries/visibility.hpp"

namespace sadvise::queries {

/// One `sadvise report NAME`: its request, its handler, and how its reply is printed.
struct Report {
  std::string name;
  /// For the command's help.
  std::string summary;
  /// It takes --starttime and --endtime, besides --user.
  bool takes_period = false;
  Route route;
  std::function<std::string(const Selection&)> encode_request;
  /// These two take the reply's body.
  std::function<std::string(const std::string&)> as_json;
  std::function<void(const std::string&, const TableStyle&)> print;
};

/// The request's first member is a `Selection selection`, or else a `std::string user`, which `from` and
/// `until` may follow. Anyone may ask, so `compute` must narrow that with `visible_to`.
template <class Request, class Reply>
Report make_report(std::string name, std::string summary, Reply (*compute)(const Request&, const Context&),
                   void (*print)(const TableStyle&, const Reply&)) {
  constexpr bool has_selection = requires(Request request) { request.selection; };
  constexpr bool has_times = requires(Request request) { request.from; };
  return {std::move(name),
          std::move(summary),
          has_selection || has_times,
          route(Access::anyone, compute),
          [](const Selection& selection) {
            if constexpr (has_selection) {
              return protocol::encode(Request{selection});
            } else if constexpr (has_times) {
              return protocol::encode(Request{selection.user.value_or(""), selection.from, selection.until});
            } else {
              return protocol::encode(Request{selection.user.value_or("")});
            }
          },
          [](const std::string& body) {
            return protocol::encode(protocol::decode<Reply>(body), /*indented=*/true);
          },
          [print](const std::string& body, const TableStyle& style) {
            print(style, protocol::decode<Reply>(body));
          }};
}

/// In the order of the command's help.
const std::vector<Report>& all_reports();

/// A remark beside a table, which a script does not want.
inline void print_remark(const TableStyle& style, const std::string& text) {
  if (!style.wants_only_rows()) print_line(text);
}

/// For a request that has only a user's name, which may be empty.
inline Selection visible_for_user(const std::string& user, const Context& context) {
  return visible_to(context.caller, {.user = user.empty() ? std::nullopt : std::optional(user)});
}

}  // namespace sadvise::queries
