#include "advisor/protocol/overview.hpp"

#include "advisor/service/handlers.hpp"

namespace sadvise::service {

template <>
protocol::Done handle(const protocol::ReportOverview&, const Context&) {
  throw Error("this request is not served yet");
}

}  // namespace sadvise::service
