#pragma once

#include "advisor/protocol/codec.hpp"
#include "advisor/service/knowledge.hpp"

namespace sadvise::service {

class Live;

/// What a handler has to work with.
struct Context {
  const Config& config;
  db::Database& database;
  Knowledge& knowledge;
  /// Null when the command works on a file of its own.
  Live* live = nullptr;
  protocol::Caller caller;
};

}  // namespace sadvise::service
