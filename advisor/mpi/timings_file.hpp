#pragma once

#include <vector>

#include "advisor/formats/text/text.hpp"
#include "models/schedules/timing.hpp"

namespace sadvise {

/// As check_table_form.
void check_timings_table(const TextFile& file);

/// Reads a table of `collective,algorithm,nodes,tasks_per_node,bytes,seconds`, timed with `library`. A
/// further column `segment_bytes` is optional. The first bad or repeated row is an Error that names its line.
std::vector<Timing> read_timings(const TextFile& file, const LibraryName& library);

}  // namespace sadvise
