#pragma once

#include "advisor/learn/model_store.hpp"
#include "advisor/protocol/codec.hpp"

namespace sadvise::jobs {

class JobService;

/// What the handler of a job's request has to work with. It has no database: a job must never wait for that.
struct Context {
  const Config& config;
  ModelStore& models;
  JobService& service;
  protocol::Caller caller;
};

}  // namespace sadvise::jobs
