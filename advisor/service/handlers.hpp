#pragma once

#include "advisor/service/context.hpp"

namespace sadvise::service {

/// The handler of one kind of request. Each is specialised in a file under handlers/.
template <class Request>
typename Request::Reply handle(const Request& request, const Context& context);

}  // namespace sadvise::service
