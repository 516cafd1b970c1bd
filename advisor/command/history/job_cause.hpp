#pragma once

#include "advisor/protocol/jobs.hpp"
#include "advisor/protocol/reports.hpp"

// The answers to "why was my job slow".

namespace sadvise::command {

/// Prints nothing for a job that has not started.
void print_cause(const protocol::JobRow& job);

void print_comparison(const protocol::JobComparison& reply);

}  // namespace sadvise::command
