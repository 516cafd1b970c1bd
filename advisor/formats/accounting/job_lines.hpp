#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "advisor/formats/accounting/sacct.hpp"
#include "models/core/records.hpp"

// Ended jobs on their way from the command to the database: a line each, with tabs between the fields. As one
// text they cross the protocol several times faster than as JSON objects.

namespace sadvise {

/// A tab in any text but the job's name becomes a blank, and so does a line break in that name. Where a job's
/// nodes are not known, their number stands in their place, as "#4". Without a time of submission, the job is
/// taken not to have waited.
void append_job_line(SacctJob&& job, std::string& lines);

/// A line that append_job_line could not have written is an Error.
std::vector<JobRecord> read_job_lines(std::string_view lines);

}  // namespace sadvise
