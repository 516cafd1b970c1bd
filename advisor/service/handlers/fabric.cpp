#include "advisor/protocol/fabric.hpp"

#include "advisor/service/handlers.hpp"

namespace sadvise::service {

template <>
protocol::Done handle(const protocol::ImportRoutes&, const Context&) {
  throw Error("this request is not served yet");
}

template <>
protocol::Done handle(const protocol::ReportRoutes&, const Context&) {
  throw Error("this request is not served yet");
}

}  // namespace sadvise::service
