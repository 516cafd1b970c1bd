#pragma once

#include <stdexcept>
#include <string>

namespace sadvise {

/// The kind of a failure. It decides the HTTP status, and nothing else.
enum class Fault { bad_input, not_found, forbidden, unavailable };

/// A failure that a person can act on. The message names the action, the object and the cause.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, Fault fault = Fault::bad_input)
      : std::runtime_error(message), fault_(fault) {}

  Fault fault() const { return fault_; }

 private:
  Fault fault_;
};

}  // namespace sadvise
