#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace sadvise {

inline constexpr std::size_t max_hostlist_names = 1'000'000;
inline constexpr std::size_t max_name_length = 255;

/// The number of names in a Slurm hostlist, found without expanding it. Bad syntax is an Error, and so is a
/// list or a name past its limit.
std::size_t count_hostlist(std::string_view hostlist);

/// The names of a hostlist such as "r[1-2]n[08-11,20]-ib,login", in order and with repeats.
std::vector<std::string> expand_hostlist(std::string_view hostlist);

/// A short hostlist that expands to exactly `names`, in their order.
std::string compress_hostlist(const std::vector<std::string>& names);

/// The same for names in any order, which are first sorted as people would: n9 before n10.
std::string sorted_hostlist(std::vector<std::string> names);

}  // namespace sadvise
