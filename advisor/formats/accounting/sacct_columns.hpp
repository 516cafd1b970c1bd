#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "advisor/formats/accounting/sacct_row.hpp"

// sacct escapes nothing. A row can therefore have more pieces than columns: a job's name may hold any
// delimiter, a list of nodes a comma, and a time a colon.

namespace sadvise {

struct SacctColumn {
  enum class Content {
    /// An id, state, time, duration or count.
    formed,
    /// Such as "cpu=8,mem=2G".
    settings,
    nodes,
    job_name,
    /// SubmitLine.
    command_line,
    /// Whatever else a user wrote.
    free_text,
    /// Such as the name of a user or a partition.
    word,
    unknown
  };

  /// By its heading, in any letter case.
  explicit SacctColumn(std::string_view heading);

  bool may_hold_line_break() const {
    return content == Content::job_name || content == Content::command_line || content == Content::free_text;
  }

  /// Nothing if it is not used.
  std::optional<SacctField> field;
  Content content = Content::unknown;
};

/// As a SubmitLine does: with sbatch, srun or salloc.
bool begins_as_submission(std::string_view text);

/// Joins neighbouring pieces of one line into a cell for each column, so that each cell has the form of its
/// column. Text goes to the command line, or else to the job's name, rather than elsewhere. There is no
/// result if no way fits, or if two fit equally well that give the job different nodes.
std::optional<std::vector<std::string_view>> fit_to_columns(std::span<const std::string_view> pieces,
                                                            std::span<const SacctColumn> columns,
                                                            std::string_view delimiter, SacctTimes& times);

/// From the start of one piece of a line to the end of a later one.
inline std::string_view joined_pieces(std::string_view first, std::string_view last) {
  return {first.data(), static_cast<std::size_t>(last.data() + last.size() - first.data())};
}

}  // namespace sadvise
