#include "advisor/protocol/profile.hpp"

#include "advisor/service/handlers.hpp"

namespace sadvise::service {

template <>
protocol::Done handle(const protocol::StoreProfile&, const Context&) {
  throw Error("this request is not served yet");
}

}  // namespace sadvise::service
