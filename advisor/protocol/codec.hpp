#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

// Each request is a struct with a `path` and a `Reply` type. Both travel as JSON objects whose keys are their
// fields. A missing key keeps its default and an unknown one is ignored, so releases can differ by added
// fields.

namespace sadvise::protocol {

/// The `schema` key of every message. It changes only if a key loses its meaning.
inline constexpr int schema = 1;

/// Bytes that are not UTF-8 are replaced.
template <class Message>
std::string encode(const Message& message, bool indented = false);

/// Anything but such a message is an Error.
template <class Message>
Message decode(std::string_view json);

/// Who is asking, as MUNGE or the operating system vouches for it.
struct Caller {
  std::uint32_t user_id = 0;
  bool is_admin = false;
  /// False if the caller had closed its connection before the daemon began on the request.
  bool is_waiting = true;
  /// It is in the site's reader group.
  bool is_reader = false;

  bool sees_all_jobs() const { return is_admin || is_reader; }
};

/// Takes a request's path and body, and returns the reply's body. A refusal is an Error.
using Transport = std::function<std::string(const std::string& path, const std::string& body)>;

template <class Request>
typename Request::Reply call(const Transport& transport, const Request& request) {
  return decode<typename Request::Reply>(transport(Request::path, encode(request)));
}

/// The body of a reply that is not a success.
struct Failure {
  std::string error;
};

/// The reply to a request that changes something.
struct Done {
  std::string summary;
};

inline std::string summary_of(const Done& done) { return done.summary; }

}  // namespace sadvise::protocol
